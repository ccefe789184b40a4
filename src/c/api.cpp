// The functions of suri.h check pointers and handles, and turn exceptions into a status.
#include "host_grid.hpp"

#include <suri/grid/wrapped.hpp>

#include <cstdio>
#include <memory>
#include <mutex>

namespace suri::detail {
namespace {

thread_local char last_message[2048] = "";

class HostGrids {
public:
    suri_grid add(std::unique_ptr<HostGrid> host) {
        std::lock_guard const lock(mutex_);
        open_.emplace(++last_, std::move(host));
        return last_;
    }

    HostGrid& find(suri_grid grid) {
        std::lock_guard const lock(mutex_);
        return *checked(grid)->second;
    }

    std::unique_ptr<HostGrid> remove(suri_grid grid) {
        std::lock_guard const lock(mutex_);
        return std::move(open_.extract(checked(grid)).mapped());
    }

private:
    using Table = std::map<suri_grid, std::unique_ptr<HostGrid>>;

    Table::iterator checked(suri_grid grid) {
        auto const found = open_.find(grid);
        if (found == open_.end())
            fail({"grid ", grid, grid > 0 && grid <= last_ ? " has been released" : " was never created"});
        return found;
    }

    std::mutex mutex_;
    Table open_;
    suri_grid last_ = 0;
};

/// The table is never destroyed, since MPI and the devices may be gone by the time that static objects are.
HostGrids& host_grids() {
    static auto* const grids = new HostGrids;
    return *grids;
}

int guarded(char const* call, auto const& work) noexcept {
    try {
        work();
        return 0;
    } catch (std::exception const& error) {
        std::snprintf(last_message, sizeof last_message, "%s: %s", call, error.what());
    } catch (...) {
        std::snprintf(last_message, sizeof last_message, "%s: an exception of an unknown type", call);
    }
    return 1;
}

int on_host_grid(char const* call, suri_grid grid, auto const& work) noexcept {
    return guarded(call, [&] { work(host_grids().find(grid)); });
}

template <class T>
T* non_null(T* pointer, char const* what) {
    if (pointer == nullptr)
        fail({what, " is a null pointer"});
    return pointer;
}

int on_boxes(char const* call, suri_grid grid, char const* name, std::int64_t const* first, std::int64_t const* count,
             void (*work)(FieldPart const&, Box<3> const*)) {
    return on_host_grid(call, grid, [&](HostGrid const& host) {
        bool const is_everything = first == nullptr && count == nullptr;
        Box<3> box{{}, Vec<3>::all(1)};
        for (int axis = 0; axis < host.grid->dimensions && !is_everything; ++axis) {
            box.lo[axis] = non_null(first, "the box's first point")[axis];
            if (__builtin_add_overflow(box.lo[axis], non_null(count, "the box's count")[axis], &box.hi[axis]))
                box.hi[axis] = overflow;
        }
        for (auto const& field : host.fields(name == nullptr ? "" : name))
            work(field, is_everything ? nullptr : &box);
    });
}

} // namespace
} // namespace suri::detail

namespace detail = suri::detail;
using detail::HostGrid;
using detail::non_null;
using detail::on_host_grid;

char const* suri_message() {
    return detail::last_message;
}

int suri_create_grid(suri_grid_options const* options, suri_grid* grid) {
    return detail::guarded(__func__, [&] {
        *non_null(grid, "the place for the grid") = 0;
        *grid = detail::host_grids().add(std::make_unique<HostGrid>(*non_null(options, "the options' address")));
    });
}

int suri_release(suri_grid grid) {
    return detail::guarded(__func__, [&] { detail::host_grids().remove(grid)->wait(); });
}

int suri_wrap(suri_grid grid, char const* field, suri_array const* array) {
    return on_host_grid(__func__, grid, [&](HostGrid& host) {
        host.wrap(non_null(field, "the field's name"), *non_null(array, "the array's description"));
    });
}

int suri_set_scalar(suri_grid grid, char const* scalar, double value) {
    return on_host_grid(__func__, grid, [&](HostGrid& host) {
        write_scalar(*host.scalar(non_null(scalar, "the scalar's name"), &value), value);
    });
}

int suri_get_scalar(suri_grid grid, char const* scalar, double* value) {
    return on_host_grid(__func__, grid, [&](HostGrid& host) {
        *non_null(value, "the place for the value") =
            read_scalar(*host.scalar(non_null(scalar, "the scalar's name"), nullptr));
    });
}

int suri_set_clock(suri_grid grid, double time, std::int64_t step) {
    return on_host_grid(__func__, grid, [&](HostGrid& host) { detail::set_clock(host.grid, {time, 0}, step); });
}

int suri_get_clock(suri_grid grid, double* time, std::int64_t* step) {
    return on_host_grid(__func__, grid, [&](HostGrid& host) {
        *non_null(time, "the place for the time") = read_scalar(*scalar_of(host.grid, detail::GridScalar::time));
        *non_null(step, "the place for the step") = host.grid->step;
    });
}

int suri_run(suri_grid grid, char const* step, std::int64_t count) {
    return on_host_grid(__func__, grid, [&](HostGrid& host) {
        run_plan(host.backend.kernels, host.step(non_null(step, "the step's name")), count, {});
    });
}

int suri_explain(suri_grid grid, char const* step) {
    return on_host_grid(__func__, grid, [&](HostGrid& host) {
        detail::print(describe(host.backend.kernels, host.step(non_null(step, "the step's name")), {}));
        std::fflush(stdout); // Fortran's output has a separate buffer, so this keeps the lines in order.
    });
}

int suri_reduce(suri_grid grid, char const* field, int reduction, double* result) {
    using detail::Reduction;
    return on_host_grid(__func__, grid, [&](HostGrid& host) {
        auto const& part = host.field(non_null(field, "the field's name"));
        if (reduction < SURI_SUM || reduction > SURI_MAX)
            detail::fail({"the reduction is ", reduction, "; it must be SURI_SUM, SURI_MIN or SURI_MAX"});
        if (part->type != detail::ElementType::float64 && part->type != detail::ElementType::float32)
            detail::fail({"\"", part->name, "\" holds integers; export a step that reduces it into a scalar"});
        constexpr Reduction kinds[] = {Reduction::sum, Reduction::min, Reduction::max};
        *non_null(result, "the place for the result") = host.backend.reduce(part, kinds[reduction]);
    });
}

int suri_fill_ghosts(suri_grid grid, char const* field) {
    return on_host_grid(__func__, grid, [&](HostGrid& host) {
        std::string_view const name = field == nullptr ? "" : field;
        for (auto const& part : host.fields(name))
            if (!name.empty() || !part->wrapped->caller_fills)
                fill_array_ghosts(host.backend.kernels, part);
    });
}

int suri_fetch(suri_grid grid, char const* field, std::int64_t const* first, std::int64_t const* count) {
    return detail::on_boxes(__func__, grid, field, first, count, detail::fetch_array);
}

int suri_mark_changed(suri_grid grid, char const* field, std::int64_t const* first, std::int64_t const* count) {
    return detail::on_boxes(__func__, grid, field, first, count, detail::mark_array_changed);
}

int suri_count_transfers(suri_grid grid, char const* field, suri_transfers* transfers) {
    return on_host_grid(__func__, grid, [&](HostGrid& host) {
        *non_null(transfers, "the place for the counts") = {};
        for (auto const& part : host.fields(field == nullptr ? "" : field)) {
            auto const& own = part->wrapped->transfers;
            transfers->to_device += own.to_device;
            transfers->from_device += own.from_device;
            transfers->bytes_to_device += own.bytes_to_device;
            transfers->bytes_from_device += own.bytes_from_device;
        }
    });
}

int suri_open(suri_grid grid, char const* field, int mode, suri_view* view) {
    return on_host_grid(__func__, grid, [&](HostGrid& host) {
        auto& result = *non_null(view, "the place for the view");
        result = host.open(non_null(field, "the field's name"), mode);
    });
}

int suri_close(suri_grid grid, char const* field) {
    return on_host_grid(__func__, grid, [&](HostGrid& host) { host.close(non_null(field, "the field's name")); });
}

int suri_with_snapshot(suri_grid grid, char const* const* fields, int count, suri_task* task, void* context) {
    return on_host_grid(__func__, grid, [&](HostGrid& host) {
        if (count < 1)
            detail::fail({"a snapshot of ", count, " fields; it needs 1 or more"});
        std::vector<detail::FieldPart> parts;
        parts.reserve(static_cast<std::size_t>(count));
        for (int i = 0; i < count; ++i)
            parts.push_back(host.field(non_null(non_null(fields, "the list of names")[i], "a field's name")));
        host.with_snapshot(parts, non_null(task, "the task"), context);
    });
}

int suri_wait(suri_grid grid) {
    return on_host_grid(__func__, grid, [](HostGrid& host) { host.wait(); });
}
