#include "raw.hpp"

#include <fcntl.h>

namespace suri::detail {
namespace {

/// In as few calls as the box's place in the array allows.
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

SharedDraft::SharedDraft(Shared<Transport> const& ranks, std::string const& path) : ranks_(ranks), path_(path) {
    on_root(ranks, [&] {
        draft_ = std::make_unique<Draft>(path);
        name_ = draft_->name();
    });
    if (ranks)
        name_ = text_from(*ranks, name_, 0);
}

void SharedDraft::on_file(std::function<void(OpenFile const&)> const& work) const {
    on_root(ranks_, [&] { work(draft_->file()); });
}

std::vector<std::uint64_t> SharedDraft::write(std::vector<Dataset> const& datasets,
                                              std::vector<Index> const& offsets) const {
    std::vector<std::uint64_t> sums(datasets.size());
    on_all(ranks_, [&] {
        OpenFile const file(name_, O_WRONLY, path_);
        for (std::size_t i = 0; i < datasets.size(); ++i) {
            auto const& dataset = datasets[i];
            for_values(dataset, dataset.share(ranks_), [&](Box<3> const& piece, std::byte const* values) {
                sums[i] += checksum_share(dataset.type, dataset.points, piece, values);
                write_box(file, offsets[i], dataset, piece, values);
                if (piece.extents()[0] == dataset.points[0]) // or else the same pages would go several times
                    file.start_sync();
            });
        }
        file.sync();
    });
    return sums;
}

void SharedDraft::commit() {
    on_root(ranks_, [&] { draft_->commit(); });
}

} // namespace suri::detail
