// Sweeps and kernels whose GPU code gpu_code.cmake reads.
#include "../../example/equations/ice.hpp"
#include "../../example/equations/mhd.hpp"

#include <suri/half.hpp>
#include <suri/no_alias.hpp>
#include <suri/short_vec.hpp>
#include <suri/structs.hpp>

namespace st = suri::stencil;

template <class Tag>
struct Diffuse {
    SURI_FN constexpr void operator()(auto T, auto dt) const { next(T) = T + 0.5 * dt * laplace(T); }
};

template <class Tag, class T>
void diffuse(st::Field<T, 3, suri::AccDefault> const& field) {
    st::run(st::make_step(st::stage(Diffuse<Tag>{}, field, 0.1)));
}

template void diffuse<struct InFloat>(st::Field<float, 3, suri::AccDefault> const&);
template void diffuse<struct InDouble>(st::Field<double, 3, suri::AccDefault> const&);

struct OnPlane;

void relax(st::Field<double, 2, suri::AccDefault> const& field) {
    st::make_step(st::stage(Diffuse<OnPlane>{}, field, 0.1));
}

void solve(st::Grid<suri::AccDefault, 3> const& cube, st::Field<double, 2, suri::AccDefault> const& H,
           st::Grid<suri::AccDefault, 2> const& map) {
    mhd::make_step(mhd::make_state(cube), {}, 1);
    ice::make_step(map, H, H, st::make_scalar(map, "dt"), {}, 1, 1);
}

template <template <class> class Of>
struct Body {
    Of<suri::Float4> position;
    Of<suri::Half> charge;
};

struct Push {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto bodies, auto field, auto flag) const {
        for (suri::Index const i : suri::elements(acc, field.size())) {
            suri::Float4 position = bodies.position[i];
            position += field[i] * float{bodies.charge[i]};
            bodies.position[i] = position;
        }
        suri::atomic_store<suri::Scope::device, suri::MemoryOrder::release>(
            acc, &flag[0], suri::popcount(suri::warp_match_any(acc, flag[1])));
    }
};

void push(suri::Queue<suri::AccDefault> const& queue, suri::Soa<Body, suri::AccDefault> const& bodies,
          suri::View<suri::Float4> field, suri::View<int> flag) {
    suri::launch(queue, field.size(), Push{}, bodies, suri::read_only(field), flag);
}
