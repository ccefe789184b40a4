// The helper lacks SURI_FN, so no GPU can call it.
#include <suri/suri.hpp>

double twice(double x) {
    return 2 * x;
}

struct Double {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto x) const {
        for (suri::Index const i : suri::elements(acc, x.size()))
            x[i] = twice(x[i]);
    }
};

void double_all(suri::Queue<suri::AccDefault> const& queue, suri::View<double> x) {
    suri::launch(queue, x.size(), Double{}, x);
}
