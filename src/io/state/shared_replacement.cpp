#include "shared_replacement.hpp"

#include <fcntl.h>

namespace suri::detail {
namespace {

/// Writes the box in as few calls as its place in the array allows.
void write_box(OpenFile const& file, Index offset, Dataset const& dataset, Box<3> const& box, std::byte const* values) {
    auto const& points = dataset.points;
    auto const extents = box.extents();
    Index const rows = extents[0] == points[0] ? extents[1] : 1;
    Index const planes = extents[0] == points[0] && rows == points[1] ? extents[2] : 1;
    Index const bytes = extents[0] * rows * planes * dataset.element_bytes();
    for (Index z = box.lo[2]; z < box.hi[2]; z += planes)
        for (Index y = box.lo[1]; y < box.hi[1]; y += rows, values += bytes)
            file.write(values, bytes, offset + (box.lo[0] + points[0] * (y + points[1] * z)) * dataset.element_bytes());
}

} // namespace

SharedReplacement::SharedReplacement(Shared<Transport> const& ranks, std::string const& path)
    : ranks_(ranks), path_(path) {
    on_root(ranks, [&] {
        replacement_ = std::make_unique<FileReplacement>(path);
        name_ = replacement_->name();
    });
    if (ranks)
        name_ = text_from(*ranks, name_, 0);
}

void SharedReplacement::on_file(std::function<void(OpenFile const&)> const& work) const {
    on_root(ranks_, [&] { work(replacement_->file()); });
}

std::vector<std::uint64_t> SharedReplacement::write(std::vector<Dataset> const& datasets,
                                                    std::vector<Index> const& offsets) const {
    std::vector<std::uint64_t> sums(datasets.size());
    on_all(ranks_, [&] {
        OpenFile const file(name_, O_WRONLY, path_);
        for (std::size_t i = 0; i < datasets.size(); ++i) {
            auto const& dataset = datasets[i];
            for_values(dataset, dataset.own_part(ranks_), [&](Box<3> const& piece, std::byte const* values) {
                sums[i] += partial_checksum(dataset.type, dataset.points, piece, values);
                write_box(file, offsets[i], dataset, piece, values);
                // With partial rows, the same pages would go to the disk several times.
                if (piece.extents()[0] == dataset.points[0])
                    file.start_sync();
            });
        }
        file.sync();
    });
    return sums;
}

void SharedReplacement::commit() {
    on_root(ranks_, [&] { replacement_->commit(); });
}

} // namespace suri::detail
