// libnetcdf reads zeros beyond the end of a classic file, allocates whatever a header asks for, and does not tell where
// a variable lies. So this walks the header first, by the grammar of the NetCDF Classic Format Specification.
#include "formats.hpp"

#include <fstream>

#include <fcntl.h>

namespace suri::detail::input {
namespace {

Index padded_to_words(Index bytes) {
    return saturating_add(bytes, (4 - bytes % 4) % 4);
}

class ClassicHeader {
public:
    explicit ClassicHeader(std::string const& path)
        : path_(path), size_(OpenFile(path, O_RDONLY).size()), stream_(path, std::ios::binary) {
        skip(3);
        version_ = number(1);
        if (version_ != 1 && version_ != 2 && version_ != 5)
            cannot_read(path, {"it has version ", version_, " of classic NetCDF; only 1, 2 and 5 are known"});
        records_ = count();
        for (Index i = list_length(); i > 0; --i) {
            skip_name();
            dimensions_.push_back(count());
        }
        skip_attributes();
        for (Index i = list_length(); i > 0; --i)
            take_variable();
    }

    void check_size() const {
        // The records of a lone record variable have no padding between them.
        Index const record_bytes = record_variables_ == 1 ? last_record_bytes_ : padded_record_bytes_;
        Index const records_end =
            records_ == 0 ? 0 : saturating_add(first_record_end_, saturating_mul(records_ - 1, record_bytes));
        if (Index const needed = greater(fixed_end_, records_end); needed > size_)
            cannot_read(path_, {"it is truncated, or its header is damaged: its variables need ", needed,
                                " bytes, but it has only ", size_});
    }

private:
    static constexpr Index longest_name = 256; ///< Callers of libnetcdf have room for no longer name.
    static constexpr Index most_dimensions = 1024;

    void require(bool is_sound, char const* fault) const {
        if (!is_sound)
            cannot_read(path_, {"it is truncated, or its header is damaged: at byte ", position_, " it has ", fault});
    }

    void pass(Index bytes) {
        require(bytes <= size_ - position_, "an item that ends beyond the file");
        position_ += bytes;
    }

    void skip(Index bytes) {
        pass(bytes);
        stream_.ignore(bytes);
    }

    Index number(int bytes) {
        pass(bytes);
        std::uint64_t value = 0;
        for (int i = 0; i < bytes; ++i)
            value = value << 8U | static_cast<std::uint8_t>(stream_.get());
        return static_cast<Index>(lesser(value, overflow));
    }

    Index count() { return number(version_ == 5 ? 8 : 4); }

    Index list_length() {
        skip(4);
        Index const length = count();
        require(length <= (size_ - position_) / 12, "a list that is longer than the file");
        return length;
    }

    void skip_name() {
        Index const length = count();
        require(length >= 1 && length <= longest_name, "a name of impossible length");
        skip(padded_to_words(length));
    }

    Index element_bytes() {
        constexpr Index sizes[] = {1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
        Index const type = number(4);
        require(type >= 1 && type <= std::ssize(sizes), "an unknown type");
        return sizes[type - 1];
    }

    void skip_attributes() {
        for (Index i = list_length(); i > 0; --i) {
            skip_name();
            Index const bytes = element_bytes();
            skip(padded_to_words(saturating_mul(bytes, count())));
        }
    }

    void take_variable() {
        skip_name();
        Index const ndims = count();
        require(ndims <= most_dimensions, "a variable with too many dimensions");
        Index elements = 1;
        bool has_records = false;
        for (Index i = 0; i < ndims; ++i) {
            Index const dimension = count();
            require(dimension < std::ssize(dimensions_), "an unknown dimension");
            Index const length = dimensions_[static_cast<std::size_t>(dimension)];
            has_records = has_records || length == 0;
            elements = saturating_mul(elements, greater(length, 1));
        }
        skip_attributes();
        Index const bytes = saturating_mul(elements, element_bytes());
        count(); // The size that the header gives is redundant, and wrong for a variable of more than 4 GiB.
        Index const begin = number(version_ == 1 ? 4 : 8);
        Index& end = has_records ? first_record_end_ : fixed_end_;
        end = greater(end, saturating_add(begin, bytes));
        if (has_records) {
            ++record_variables_;
            last_record_bytes_ = bytes;
            padded_record_bytes_ = saturating_add(padded_record_bytes_, padded_to_words(bytes));
        }
    }

    std::string path_;
    Index size_;
    std::ifstream stream_;
    Index position_ = 0;
    Index version_ = 0;
    Index records_ = 0;
    std::vector<Index> dimensions_; ///< The record dimension has length 0.
    Index fixed_end_ = 0;
    Index first_record_end_ = 0;
    Index record_variables_ = 0;
    Index last_record_bytes_ = 0;
    Index padded_record_bytes_ = 0;
};

} // namespace

void check_classic_size(std::string const& path) {
    ClassicHeader(path).check_size();
}

} // namespace suri::detail::input
