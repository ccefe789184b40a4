// The root lays the file out, all ranks write their parts, and the root adds the checksums.
#include "../state/shared_replacement.hpp"
#include "library.hpp"

#include <suri/grid/boxes.hpp>

#include <algorithm>
#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace suri::detail {
namespace hdf5 {
namespace {

constexpr auto writing = Lock::Use::writing;

Id open_dataset(hid_t file, Dataset const& dataset) {
    return Id(H5Dopen2(file, path_in_file(dataset.kind, dataset.name).c_str(), H5P_DEFAULT));
}

/// HDF5 1.10 crashes at exit if closing a file has failed. So `flush` completes the file, and the destructor redirects
/// the writes that closing makes to memory, where they cannot fail.
class WrittenFile {
public:
    explicit WrittenFile(hid_t id) : id_(id) { check(H5Fget_vfd_handle(id_, H5P_DEFAULT, &descriptor_)); }

    ~WrittenFile() {
        if (int const memory = memfd_create("closed", MFD_CLOEXEC); memory >= 0) {
            dup2(memory, *static_cast<int*>(descriptor_));
            close(memory);
            H5Fflush(id_, H5F_SCOPE_LOCAL); // After a failed flush, only a successful flush puts HDF5's cache in order.
        }
    }

    operator hid_t() const { return id_; }
    void flush() const { check(H5Fflush(id_, H5F_SCOPE_LOCAL)); }

private:
    Id id_;
    void* descriptor_ = nullptr;
};

/// From version 1.8 of the format on, every header carries a checksum. Without caches, closing a dataset writes
/// nothing.
Id writing_access() {
    auto list = file_access();
    check(H5Pset_libver_bounds(list, H5F_LIBVER_V18, H5F_LIBVER_V18));
    check(H5Pset_fapl_sec2(list));
    check(H5Pset_cache(list, 0, 0, 0, 0));
    check(H5Pset_sieve_buf_size(list, 0));
    return list;
}

void write_header(hid_t file, std::string_view format, Contents const& contents) {
    write_attribute(file, "format", format);
    write_attribute(file, "version", H5T_STD_I64LE, &checkpoint_version);
    Index cells[3] = {};
    Index periodic[3] = {};
    double length[3] = {};
    double origin[3] = {};
    std::size_t ndims = 0;
    for (auto const& axis : contents.axes) {
        cells[ndims] = axis.cells;
        periodic[ndims] = axis.periodic ? 1 : 0;
        length[ndims] = axis.length;
        origin[ndims++] = axis.origin;
    }
    write_attribute(file, "cells", H5T_STD_I64LE, cells, ndims);
    write_attribute(file, "periodic", H5T_STD_I64LE, periodic, ndims);
    write_attribute(file, "length", H5T_IEEE_F64LE, length, ndims);
    write_attribute(file, "origin", H5T_IEEE_F64LE, origin, ndims);
    write_attribute(file, "time", H5T_IEEE_F64LE, &contents.clock.time);
    write_attribute(file, "step", H5T_STD_I64LE, &contents.clock.step);
    write_attribute(file, "loop_steps", H5T_STD_I64LE, &contents.clock.loop_steps);
    if (contents.clock.residue != 0)
        write_attribute(file, "time_residue", H5T_IEEE_F64LE, &contents.clock.residue);
}

/// Chooses the chunk so that each box of `for_pieces` is one chunk.
Vec<3> chunk_of(Dataset const& dataset) {
    Vec<3> chunk;
    for_pieces({{}, dataset.points}, [&](Box<3> const& piece) { chunk = max(chunk, piece.extents()); });
    return chunk;
}

/// A group that HDF5 made implicitly would hold the time of day, and equal states would give different files.
void create_group_for(hid_t file, std::string const& path) {
    auto const group = path.substr(0, path.rfind('/'));
    if (has_path(file, group))
        return;
    Id const creation(H5Pcreate(H5P_GROUP_CREATE));
    check(H5Pset_obj_track_times(creation, false));
    Id const created(H5Gcreate2(file, group.c_str(), H5P_DEFAULT, creation, H5P_DEFAULT));
}

/// Returns the offset of the dataset's values in the file, unless they are compressed.
Index create_dataset(hid_t file, Dataset const& dataset, int grid_ndims, int compression) {
    auto const path = path_in_file(dataset.kind, dataset.name);
    create_group_for(file, path);
    Id const storage(H5Pcreate(H5P_DATASET_CREATE));
    check(H5Pset_fill_time(storage, H5D_FILL_TIME_NEVER));
    check(H5Pset_obj_track_times(storage, false));
    if (compression > 0 && dataset.kind == Dataset::Kind::field && dataset.bytes() > 0) {
        check(H5Pset_chunk(storage, dataset.ndims, slowest_first(chunk_of(dataset), dataset.ndims).data()));
        check(H5Pset_shuffle(storage));
        check(H5Pset_deflate(storage, static_cast<unsigned>(compression)));
    } else {
        check(H5Pset_alloc_time(storage, H5D_ALLOC_TIME_EARLY));
    }
    Id const created(H5Dcreate2(file, path.c_str(), type_of(dataset.type),
                                space_of(slowest_first(dataset.points, dataset.ndims)), H5P_DEFAULT, storage,
                                H5P_DEFAULT));
    if (dataset.kind == Dataset::Kind::field)
        write_attribute(created, "location", location_name(dataset.location, grid_ndims));
    for (auto const& [name, text] : dataset.attributes)
        write_attribute(created, name.c_str(), text);
    std::uint64_t const unknown = 0;
    write_attribute(created, "checksum", H5T_STD_U64LE, &unknown);
    return static_cast<Index>(H5Dget_offset(created));
}

std::vector<Index> lay_out(SharedReplacement const& replacement, std::string_view format, Contents const& contents,
                           int compression) {
    std::vector<Index> offsets(contents.datasets.size());
    replacement.on_file([&](OpenFile const& raw) {
        // HDF5 does not recover well from a failed write, so a full disk must be detected before HDF5 begins.
        bool const is_frame = format == frame_format;
        Index most = is_frame ? 32768 : 8192;
        for (auto const& dataset : contents.datasets)
            most += dataset.bytes() + (compression > 0 ? dataset.bytes() / 256 + 4096 : 0) + 2048 +
                    18 * std::ssize(dataset.name) + (dataset.kind == Dataset::Kind::coordinates ? dataset.bytes() : 0);
        raw.reserve(most);

        Lock const lock(replacement.path(), writing);
        Id const creation(H5Pcreate(H5P_FILE_CREATE));
        check(H5Pset_obj_track_times(creation, false));
        WrittenFile const file(H5Fcreate(replacement.name().c_str(), H5F_ACC_TRUNC, creation, writing_access()));
        write_header(file, format, contents);
        for (std::size_t i = 0; i < offsets.size(); ++i)
            offsets[i] =
                create_dataset(file, contents.datasets[i], static_cast<int>(contents.axes.size()), compression);
        if (is_frame)
            add_netcdf_view(file, contents);
        file.flush();
        raw.reserve(raw.size());
    });
    if (contents.ranks)
        contents.ranks->broadcast(offsets.data(), std::ssize(offsets) * 8, 0);
    return offsets;
}

/// Copies this rank's values within `box` to their places in a dense array for the whole box.
void place_own_part(Dataset const& dataset, Box<3> const& own_part, Box<3> const& box, std::byte* to) {
    Index const bytes = dataset.element_bytes();
    auto const pitches = View<std::byte, 3>(to, box.extents()).pitches();
    for_values(dataset, intersection(own_part, box), [&](Box<3> const& piece, std::byte const* values) {
        Index const row = piece.extents()[0] * bytes;
        for (Index z = piece.lo[2]; z < piece.hi[2]; ++z)
            for (Index y = piece.lo[1]; y < piece.hi[1]; ++y, values += row)
                std::memcpy(to + dot(Vec<3>(piece.lo[0], y, z) - box.lo, pitches) * bytes, values,
                            static_cast<std::size_t>(row));
    });
}

/// A compressed chunk's place is known only once those before it are written, so the root writes them all.
std::vector<std::uint64_t> write_through_root(SharedReplacement const& replacement,
                                              std::vector<Dataset> const& datasets) {
    auto const& ranks = replacement.ranks();
    KeptOpen<WrittenFile> file(replacement.path(), writing);
    on_root(ranks, [&] {
        auto const lock = file.lock();
        file.open(H5Fopen(replacement.name().c_str(), H5F_ACC_RDWR, writing_access()));
    });
    std::vector<std::uint64_t> sums;
    std::vector<std::uint64_t> words;
    for (auto const& dataset : datasets) {
        auto& sum = sums.emplace_back();
        for_pieces({{}, dataset.points}, [&](Box<3> const& chunk) {
            on_all(ranks, [&] {
                auto const count = static_cast<std::size_t>(product(chunk.extents()) * dataset.element_bytes() / 8 + 1);
                within_memory({"a chunk of \"", dataset.name, "\""}, [&] { words.assign(count, 0); });
                place_own_part(dataset, dataset.own_part(ranks), chunk, reinterpret_cast<std::byte*>(words.data()));
            });
            combine_over(ranks, words, Transport::Merge::bit_or);
            on_root(ranks, [&] {
                sum +=
                    partial_checksum(dataset.type, dataset.points, chunk, reinterpret_cast<std::byte*>(words.data()));
                auto const lock = file.lock();
                auto target = open_dataset(*file, dataset);
                Selection const block(target, chunk, dataset.ndims);
                check(
                    H5Dwrite(target, type_of(dataset.type), block.in_memory, block.in_file, H5P_DEFAULT, words.data()));
                target.close();
            });
        });
    }
    on_root(ranks, [&] {
        auto const lock = file.lock();
        (*file).flush();
    });
    return sums;
}

#ifdef H5_HAVE_PARALLEL
/// Returns the ranks' communicator if their parts interleave in the file and all ranks may use it, and otherwise null.
/// MPI-IO then gathers the parts into long writes.
MPI_Comm const* communicator_for_writes(Contents const& contents) {
    if (!contents.ranks)
        return nullptr;
    auto const* const communicator = static_cast<MPI_Comm const*>(contents.ranks->native());
    std::uint64_t words[] = {communicator == nullptr ? 1U : 0U, 0};
    auto& [is_withheld, interleaved] = words;
    for (auto const& dataset : contents.datasets)
        for (int axis = 0; axis + 1 < std::ssize(contents.axes); ++axis)
            interleaved |= !dataset.held.empty() && dataset.held.extents()[axis] < dataset.points[axis] ? 1U : 0U;
    contents.ranks->combine(words, std::ssize(words), Transport::Merge::max);
    return is_withheld == 0 && interleaved != 0 ? communicator : nullptr;
}

std::vector<std::uint64_t> write_collectively(SharedReplacement const& replacement,
                                              std::vector<Dataset> const& datasets, MPI_Comm communicator) {
    auto const& ranks = replacement.ranks();
    on_all(ranks, [&] { OpenFile const within_reach(replacement.name(), O_WRONLY, replacement.path()); });
    Lock const lock(replacement.path(), writing);
    std::lock_guard const only_caller_of_mpi(*ranks);
    auto const access = writing_access();
    // NOLINTNEXTLINE(bugprone-casting-through-void): in MPI's macro
    check(H5Pset_fapl_mpio(access, communicator, MPI_INFO_NULL));
    Id const transfer(H5Pcreate(H5P_DATASET_XFER));
    check(H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE));
    std::unique_ptr<Id> file;
    on_all(ranks, [&] { file = std::make_unique<Id>(H5Fopen(replacement.name().c_str(), H5F_ACC_RDWR, access)); });

    std::vector<std::uint64_t> sums;
    std::vector<std::byte> values(8);
    for (auto const& dataset : datasets) {
        auto& sum = sums.emplace_back();
        std::vector<Box<3>> pieces;
        for_pieces(dataset.own_part(ranks), [&](Box<3> const& piece) { pieces.push_back(piece); });
        std::uint64_t rounds = pieces.size();
        ranks->combine(&rounds, 1, Transport::Merge::max);
        pieces.resize(rounds); // A rank with nothing left to write still joins each collective call.
        auto const target = open_dataset(*file, dataset);
        for (auto const& piece : pieces) {
            on_all(ranks, [&] {
                if (!piece.empty())
                    dataset.pack(piece, values);
            });
            sum += partial_checksum(dataset.type, dataset.points, piece, values.data());
            on_all(ranks, [&] {
                Selection const block(target, piece, dataset.ndims);
                check(H5Dwrite(target, type_of(dataset.type), block.in_memory, block.in_file, transfer, values.data()));
            });
        }
    }
    on_all(ranks, [&] { check(H5Fflush(*file, H5F_SCOPE_GLOBAL)); });
    on_all(ranks, [&] { file->close(); });
    return sums;
}
#endif

/// Returns this rank's partial checksums.
std::vector<std::uint64_t> write_values(SharedReplacement const& replacement, Contents const& contents,
                                        std::vector<Index> const& offsets, int compression) {
    if (compression > 0)
        return write_through_root(replacement, contents.datasets);
#ifdef H5_HAVE_PARALLEL
    if (auto const* const communicator = communicator_for_writes(contents))
        return write_collectively(replacement, contents.datasets, *communicator);
#endif
    return replacement.write(contents.datasets, offsets);
}

} // namespace
} // namespace hdf5

void write_hdf5(std::string const& path, std::string_view format, Contents const& contents, int compression,
                BeforeReplacing const& before_replacing) {
    using namespace hdf5;
    SharedReplacement replacement(contents.ranks, path);
    auto sums =
        write_values(replacement, contents, hdf5::lay_out(replacement, format, contents, compression), compression);
    combine_over(contents.ranks, sums, Transport::Merge::sum);
    on_root(contents.ranks, [&] {
        Lock const lock(path, writing);
        WrittenFile const file(H5Fopen(replacement.name().c_str(), H5F_ACC_RDWR, writing_access()));
        for (std::size_t i = 0; i < sums.size(); ++i)
            write_attribute(open_dataset(file, contents.datasets[i]), "checksum", H5T_STD_U64LE, &sums[i]);
        file.flush();
    });
    if (before_replacing)
        on_root(contents.ranks, [&] { before_replacing(replacement.name()); });
    replacement.commit();
}

} // namespace suri::detail
