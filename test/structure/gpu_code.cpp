// Sweeps and kernels whose GPU code gpu_code.cmake, hip_code.cmake and machine_code.py read.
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

struct Root {
    SURI_FN constexpr void operator()(auto T) const { next(T) = sqrt(T); }
};

void take_roots(st::Field<double, 2, suri::AccDefault> const& wide,
                st::Field<float, 2, suri::AccDefault> const& narrow) {
    st::make_step(st::stage(Root{}, wide), st::stage(Root{}, narrow));
}

template <bool InShared>
struct Deposit {
    template <class T>
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto totals, T amount) const {
        auto& total = InShared ? suri::shared<T, struct Total>(acc) : totals[0];
        suri::atomic_add(acc, &total, amount);
        suri::sync_block(acc);
        totals[1] = total;
    }
};

void deposit(suri::Queue<suri::AccDefault> const& queue, suri::View<float> floats, suri::View<double> doubles) {
    suri::launch(queue, suri::WorkDiv<1>{}, Deposit<true>{}, floats, 1.0F);
    suri::launch(queue, suri::WorkDiv<1>{}, Deposit<true>{}, doubles, 1.0);
    suri::launch(queue, suri::WorkDiv<1>{}, Deposit<false>{}, floats, 1.0F);
    suri::launch(queue, suri::WorkDiv<1>{}, Deposit<false>{}, doubles, 1.0);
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
