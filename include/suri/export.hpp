// Exports steps, so that C and Fortran can run them by name.
#pragma once

#include <suri/stencil.hpp>

namespace suri {
namespace detail {

class HostGrid;

/// Holds what the C interface needs of a backend, for grids with a given number of axes.
struct ExportedBackend {
    std::string_view name;
    int axes;
    Kernels kernels;
    Shared<AnyQueue> (*make_queue)();
    double (*reduce)(FieldPart const&, Reduction);
    void* (*native_queue)(GridState const&);
};

class StepMaker {
public:
    virtual Shared<Plan> make(Shared<GridState> const& grid, HostGrid& host) const = 0;

protected:
    ~StepMaker() = default;
};

void add_export(std::string_view name, ExportedBackend const& backend, Shared<StepMaker> const& maker);

FieldPart find_host_field(HostGrid const& host, std::string_view name, ElementType type, stencil::Location location);

/// If `initial` is null, the calling code must have set the scalar.
Shared<ScalarState> find_host_scalar(HostGrid& host, std::string_view name, double const* initial);

} // namespace detail

namespace stencil {

/// This is the grid that the calling code has made. It also knows that code's fields and scalars by name.
template <Backend Acc, int N>
class Host : public Grid<Acc, N> {
public:
    Host(detail::Shared<detail::GridState> const& grid, detail::HostGrid& names) : Grid<Acc, N>(grid), names_(&names) {}

private:
    friend detail::HostGrid& names_of(Host const& host) { return *host.names_; }

    detail::HostGrid* names_;
};

/// Throws unless the calling code has wrapped an array of this type and location under the name.
template <FieldElement T, Backend Acc, int N, Location L = Location::cell>
auto host_field(Host<Acc, N> const& host, std::string_view name, At<L> /*location*/ = {}) {
    constexpr Location location = detail::on_axes<N, L>();
    return Field<T, N, Acc, location>(detail::find_host_field(names_of(host), name, detail::element_type<T>, location));
}

/// Throws unless the calling code has set the scalar.
template <Backend Acc, int N>
Scalar<Acc> host_scalar(Host<Acc, N> const& host, std::string_view name) {
    return Scalar<Acc>(detail::find_host_scalar(names_of(host), name, nullptr));
}

/// Returns a scalar that begins at `initial` unless the calling code has set it. Use it for a result.
template <Backend Acc, int N>
Scalar<Acc> host_scalar(Host<Acc, N> const& host, std::string_view name, double initial) {
    return Scalar<Acc>(detail::find_host_scalar(names_of(host), name, &initial));
}

} // namespace stencil

namespace detail {

template <class Acc, int N>
struct BackendForExport {
    static Shared<AnyQueue> make_queue() { return Shared<QueueOf<Acc>>(std::in_place, Device<Acc>()); }

    /// A reduction reads no neighbour, so the location does not matter.
    template <class T>
    static double reduce_as(FieldPart const& part, Reduction kind) {
        stencil::Field<T, N, Acc> const field(part);
        return kind == Reduction::sum   ? reduce_field<Reduction::sum>(field)
               : kind == Reduction::min ? reduce_field<Reduction::min>(field)
                                        : reduce_field<Reduction::max>(field);
    }

    static double reduce(FieldPart const& part, Reduction kind) {
        return part->type == ElementType::float32 ? reduce_as<float>(part, kind) : reduce_as<double>(part, kind);
    }

    static void* native_queue([[maybe_unused]] GridState const& grid) {
        if constexpr (requires { native_handle(queue_of<Acc>(grid)); })
            return native_handle(queue_of<Acc>(grid));
        else
            return nullptr;
    }
};

template <class Acc, int N, class Make>
class StepMakerOf final : public StepMaker {
public:
    explicit StepMakerOf(Make const& function) : make_(function) {}

    Shared<Plan> make(Shared<GridState> const& grid, HostGrid& host) const override {
        return state_of(stencil::make_step(make_(stencil::Host<Acc, N>(grid, host))));
    }

private:
    Make make_;
};

template <int N, class Make>
struct AddExport {
    template <class Acc>
    void operator()(Acc /*backend*/) const {
        using Own = BackendForExport<Acc, N>;
        add_export(name, {Acc::name, N, kernels_of<Acc>(), &Own::make_queue, &Own::reduce, &Own::native_queue},
                   Shared<StepMakerOf<Acc, N, Make>>(std::in_place, make));
    }

    std::string_view name;
    Make const& make;
};

} // namespace detail

namespace stencil {

/// Offers a step to C and Fortran, for grids of `N` axes on every linked backend. Declare it at namespace scope.
template <int N>
    requires(N >= 1 && N <= 3)
class Export {
public:
    /// `make(host)` returns a step or a stage. It is called once for each grid, when that grid first needs the step.
    template <std::invocable<Host<AccDefault, N> const&> Make>
    Export(std::string_view name, Make const& make) noexcept {
        detail::AddExport<N, Make> const add{name, make};
        add(AccDefault{}); // The backend that is added first is the default.
        for_each_accelerator<detail::mp::mp_remove<Backends, AccDefault>>(add);
    }
};

} // namespace stencil
} // namespace suri
