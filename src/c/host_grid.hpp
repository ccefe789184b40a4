// A `HostGrid` is the object behind a suri_grid handle.
#pragma once

#include <suri/export.hpp>
#include <suri/io/background.hpp>
#include <suri/suri.h>

#include <map>

namespace suri::detail {

class HostGrid {
public:
    explicit HostGrid(suri_grid_options const& options);

    void wrap(std::string_view name, suri_array const& array);
    FieldPart const& field(std::string_view name) const;
    /// Returns all fields if `name` is empty.
    std::vector<FieldPart> fields(std::string_view name) const;

    /// Makes a missing scalar with the value `*initial`, or throws if `initial` is null.
    Shared<ScalarState> const& scalar(std::string_view name, double const* initial);

    Plan const& step(std::string_view name);

    suri_view open(std::string_view name, int mode);
    void close(std::string_view name);

    void with_snapshot(std::vector<FieldPart> const& copied, suri_task* task, void* context);
    void wait() { background_.wait(); }

    ExportedBackend const& backend;
    Shared<GridState> const grid;

private:
    struct Opened {
        explicit Opened(Shared<StageState> const& access) : stage(access), views(*stage) {}

        Shared<StageState> stage;
        OpenViews views;
    };

    template <class T>
    using Named = std::map<std::string, T, std::less<>>;

    Named<FieldPart> fields_;
    Named<Shared<ScalarState>> scalars_;
    Named<Shared<Plan>> steps_;
    Named<Opened> opened_;
    io::Background background_;
};

} // namespace suri::detail
