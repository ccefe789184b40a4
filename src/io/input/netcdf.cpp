// Reads NetCDF files through libnetcdf.
#include "formats.hpp"

#ifdef SURI_HAS_HDF5
#include "../hdf5/library.hpp"
#endif

#include <cstring>
#include <filesystem>
#include <mutex>

#include <netcdf.h>
#include <netcdf_filter.h>

namespace suri::detail::input {
namespace {

/// libnetcdf is not thread-safe, and it calls HDF5, which background tasks also use. So the two libraries share one
/// lock.
struct NetcdfLock {
#ifdef SURI_HAS_HDF5
    explicit NetcdfLock(std::string const& path) : lock(path, hdf5::Lock::Use::reading) {}
    hdf5::Lock lock;
#else
    explicit NetcdfLock(std::string const& /*path*/) : lock(mutex) {}
    static inline std::mutex mutex;
    std::lock_guard<std::mutex> lock;
#endif
};

/// Refers to a group of an open file.
struct NetcdfGroup {
    void check(int status) const {
        if (status == NC_ENOFILTER)
            cannot_read(file_name, {"it is compressed with a filter which this libnetcdf lacks; save it with zlib ",
                                    "(gzip), or set HDF5_PLUGIN_PATH"});
        if (status != NC_NOERR)
            cannot_read(file_name, {"it is damaged (", nc_strerror(status), ")"});
    }

    /// Calls a libnetcdf function twice, first for a count and then for that many identifiers.
    std::vector<int> identifiers(int (*inquire)(int, int*, int*)) const {
        int count = 0;
        check(inquire(id, &count, nullptr));
        std::vector<int> all(static_cast<std::size_t>(count));
        check(inquire(id, &count, all.data()));
        return all;
    }

    std::string path_of(std::string const& name) const { return path.empty() ? name : path + "/" + name; }

    std::optional<NetcdfGroup> parent() const {
        NetcdfGroup outer{file_name, group_of(path)};
        return nc_inq_grp_parent(id, &outer.id) == NC_NOERR ? std::optional(outer) : std::nullopt;
    }

    NumberType number_type(nc_type type) const {
        using enum NumberType::Kind;
        if (int kind = 0; type > NC_MAX_ATOMIC_TYPE) {
            check(nc_inq_user_type(id, type, nullptr, nullptr, &type, nullptr, &kind));
            if (kind != NC_ENUM)
                return {};
        }
        if (type == NC_CHAR || type == NC_STRING)
            return {};
        std::size_t bytes = 0;
        check(nc_inq_type(id, type, nullptr, &bytes));
        bool const is_signed = type == NC_BYTE || type == NC_SHORT || type == NC_INT || type == NC_INT64;
        return {type == NC_FLOAT || type == NC_DOUBLE ? real
                : is_signed                           ? signed_integer
                                                      : unsigned_integer,
                static_cast<int>(bytes)};
    }

    Attribute attribute(int variable, char const* name) const {
        nc_type type = NC_NAT;
        std::size_t count = 0;
        if (nc_inq_att(id, variable, name, &type, &count) != NC_NOERR || count == 0)
            return {};
        Attribute found{.type = number_type(type)};
        if (type == NC_CHAR) {
            found.text.resize(count);
            check(nc_get_att_text(id, variable, name, found.text.data()));
            found.text.resize(std::strlen(found.text.c_str()));
        } else if (type == NC_STRING) {
            std::vector<char*> texts(count);
            check(nc_get_att_string(id, variable, name, texts.data()));
            found.text = join_each(texts, " ", [](char const* text) { return text == nullptr ? "" : text; });
            nc_free_string(count, texts.data());
        } else if (found.type.is_number()) {
            found.numbers.resize(count);
            check(nc_get_att(id, variable, name, found.numbers.data()));
            widen(found.type, found.numbers.data(), std::ssize(found.numbers));
        }
        return found;
    }

    /// Turns numbers that lie densely at the start of `values` into doubles. libnetcdf does not convert enumerations.
    static void widen(NumberType type, double* values, Index count) {
        auto const load = loader_of(type);
        for (Index i = count - 1; i >= 0; --i)
            values[i] = load(reinterpret_cast<std::byte const*>(values) + i * type.bytes);
    }

    std::string file_name;
    std::string path{};
    int id = -1;
};

class NetcdfVariable final : public Variable {
public:
    NetcdfVariable(NetcdfGroup const& group, int id) : group_(group), id_(id) {
        char name[NC_MAX_NAME + 1] = {};
        nc_type stored = NC_NAT;
        int ndims = 0;
        group.check(nc_inq_var(group.id, id, name, &stored, &ndims, nullptr, nullptr));
        file_name = group.file_name;
        path = group.path_of(name);
        type = group.number_type(stored);
        // Integer data may need the default fill value, so it marks missing values only if the writer filled with it.
        int no_fill = 0;
        if (type.is_integer())
            group.check(nc_inq_var_fill(group.id, id, &no_fill, nullptr));
        if (no_fill == 0)
            default_fill = netcdf_default_fill(type);

        dimension_ids_.resize(static_cast<std::size_t>(ndims));
        group.check(nc_inq_vardimid(group.id, id, dimension_ids_.data()));
        std::vector<std::size_t> chunks(dimension_ids_.size(), 1);
        int storage = NC_CONTIGUOUS;
        is_chunked = nc_inq_var_chunking(group.id, id, &storage, chunks.data()) == NC_NOERR && storage == NC_CHUNKED;
        if (is_chunked) {
            std::size_t filters = 0;
            group.check(nc_inq_var_filter_ids(group.id, id, &filters, nullptr));
            is_filtered = filters > 0;
        }
        for (std::size_t i = 0; i < chunks.size(); ++i) {
            std::size_t size = 0;
            group.check(nc_inq_dim(group.id, dimension_ids_[i], name, &size));
            dimensions.push_back(
                {static_cast<Index>(lesser(size, overflow)), name, is_chunked ? static_cast<Index>(chunks[i]) : 1});
        }
    }

    Attribute attribute(char const* name) const override { return group_.attribute(id_, name); }

    std::unique_ptr<Variable> coordinate(std::size_t dimension) const override {
        for (std::optional group = group_; group; group = group->parent())
            if (int id = 0; nc_inq_varid(group->id, dimensions[dimension].name.c_str(), &id) == NC_NOERR)
                if (auto found = std::make_unique<NetcdfVariable>(*group, id);
                    found->dimension_ids_ == std::vector{dimension_ids_[dimension]})
                    return found;
        return nullptr;
    }

    void prepare(Hyperslab const& /*used*/, Index chunks, Warnings& /*warnings*/) override {
        if (is_chunked)
            group_.check(
                nc_set_var_chunk_cache(group_.id, id_, cache_bytes(chunks), chunk_cache_slots, chunk_cache_preemption));
    }

    void read(Hyperslab const& hyperslab, double* values) const override {
        std::vector<std::size_t> const start(hyperslab.start.begin(), hyperslab.start.end());
        std::vector<std::size_t> const count(hyperslab.count.begin(), hyperslab.count.end());
        group_.check(nc_get_vara(group_.id, id_, start.data(), count.data(), values));
        NetcdfGroup::widen(type, values, hyperslab.size());
    }

    bool is_coordinate() const { return dimensions.size() == 1 && dimensions[0].name == last_name(path); }

private:
    NetcdfGroup group_;
    int id_;
    std::vector<int> dimension_ids_;
};

class NetcdfFile final : public ArrayFile {
public:
    /// libnetcdf takes some names for URLs. It never does so for a canonical path.
    explicit NetcdfFile(std::string const& path)
        : lock_(path), root_{path}, status_(nc_open(std::filesystem::canonical(path).c_str(), NC_NOWRITE, &root_.id)) {}

    ~NetcdfFile() override {
        if (status_ == NC_NOERR)
            nc_close(root_.id);
    }

    int status() const { return status_; }

    std::vector<Entry> list(std::string const& /*wanted*/) const override {
        std::vector<Entry> entries;
        list_group(root_, entries);
        return entries;
    }

    std::unique_ptr<Variable> open(std::string const& path) const override {
        auto const group = find_group(group_of(path));
        int id = 0;
        if (!group || nc_inq_varid(group->id, last_name(path).c_str(), &id) != NC_NOERR)
            return nullptr;
        return std::make_unique<NetcdfVariable>(*group, id);
    }

    Attribute group_attribute(std::string const& path, char const* name) const override {
        auto const group = find_group(path);
        return group ? group->attribute(NC_GLOBAL, name) : Attribute{};
    }

private:
    std::optional<NetcdfGroup> find_group(std::string const& path) const {
        NetcdfGroup group{root_.file_name, path, root_.id};
        if (!path.empty() && nc_inq_grp_full_ncid(root_.id, path.c_str(), &group.id) != NC_NOERR)
            return {};
        return group;
    }

    static void list_group(NetcdfGroup const& group, std::vector<Entry>& entries) {
        for (int const id : group.identifiers(nc_inq_varids))
            if (NetcdfVariable const variable(group, id); variable.type.is_number())
                entries.push_back({{variable.path}, variable.is_coordinate()});
        for (int const id : group.identifiers(nc_inq_grps)) {
            char name[NC_MAX_NAME + 1] = {};
            group.check(nc_inq_grpname(id, name));
            list_group({group.file_name, group.path_of(name), id}, entries);
        }
    }

    NetcdfLock lock_;
    NetcdfGroup root_;
    int status_;
};

} // namespace

std::unique_ptr<ArrayFile> open_netcdf(std::string const& path, std::string& problem) {
    auto file = std::make_unique<NetcdfFile>(path);
    if (file->status() == NC_NOERR)
        return file;
    problem = nc_strerror(file->status());
    return nullptr;
}

} // namespace suri::detail::input
