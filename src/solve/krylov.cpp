// Conjugate gradients, BiCGStab and flexible GMRES.
#include "krylov.hpp"

#include <cmath>

namespace suri::detail::solver {
namespace {

class Krylov {
public:
    Krylov(LinearSystem& system, KrylovTask const& task)
        : system_(system), executor_(system.executor), task_(task), r_(system.vector(0)), norm_(task.norm),
          least_(task.norm) {}

    double conjugate_gradients() {
        enum Place : std::uint8_t { curvature, left, first_fit, second_fit };
        auto const& p = system_.vector(1);
        auto const& z = system_.vector(2); // This also takes M p.
        double length = 0;                 // x follows one iteration late, when p is in cache anyway.
        for (int fit = first_fit, old_fit = second_fit; goes_on(); std::swap(fit, old_fit)) {
            system_.precondition(z, r_);
            dot(fit, r_, z);
            if (iterations_ == 0) {
                system_.combine(p, {1}, z, {0}, z);
            } else {
                system_.combine(task_.x, {1}, task_.x, {length}, p);
                system_.combine(p, {1}, z, ratio(1, fit, old_fit), p);
            }
            system_.multiply(z, p);
            dot(curvature, p, z);
            system_.combine(r_, {1}, r_, ratio(-1, fit, curvature), z);
            dot(left, r_, r_, true);
            auto const sums = executor_.read(0, second_fit + 1);
            count(std::sqrt(sums[left]));
            length = Factor{1, &sums[static_cast<std::size_t>(fit)], &sums[curvature]}();
            if (length <= 0) // The matrix is not definite.
                break;
        }
        if (iterations_ > 0)
            system_.combine(task_.x, {1}, task_.x, {length}, p);
        return norm_;
    }

    double bicgstab() {
        enum Place : std::uint8_t { rho, shadow_v, t_r, t_t, left };
        auto const& p = system_.vector(1);
        auto const& z = system_.vector(2);
        auto const& v = system_.vector(3);
        auto const& t = system_.vector(4);
        auto const& shadow = system_.vector(5);
        // The residual itself would be a poor shadow where it is not zero at only a few points.
        system_.precondition(shadow, r_);
        system_.combine(p, {1}, r_, {0}, r_);
        dot(rho, shadow, r_);
        while (goes_on()) {
            system_.precondition(z, p);
            system_.multiply(v, z);
            dot(shadow_v, shadow, v);
            advance(ratio(1, rho, shadow_v), z, v, left);
            if (double const halfway = std::sqrt(executor_.read(left, 1)[0]); halfway <= task_.target)
                return count(halfway);
            system_.precondition(z, r_);
            system_.multiply(t, z);
            dot(t_r, t, r_, true);
            dot(t_t, t, t, true);
            advance(ratio(1, t_r, t_t), z, t, left);
            count(std::sqrt(executor_.read(left, 1)[0]));
            dot(rho, shadow, r_);
            system_.combine(p, ratio(1, t_t, t_r), p, {-1}, v);
            system_.combine(p, {1}, r_, ratio(1, rho, shadow_v), p);
        }
        return norm_;
    }

    double gmres() {
        for (double before = HUGE_VAL; goes_on() && norm_ < 0.999 * before;) {
            before = norm_;
            gmres_cycle();
        }
        return norm_;
    }

private:
    Factor ratio(double sign, int top, int bottom) const {
        return {sign, executor_.sum_at(top), executor_.sum_at(bottom)};
    }

    void dot(int place, Vector const& x, Vector const& y, bool as_residuals = false) {
        system_.dot(x, y, as_residuals);
        executor_.end_sums(place);
    }

    /// Moves x along a direction, whose image under the matrix is given, and sums the squares of the new residual.
    void advance(Factor length, Vector const& direction, Vector const& image, int place) {
        system_.combine(task_.x, {1}, task_.x, length, direction);
        length.value = -length.value;
        system_.combine(r_, {1}, r_, length, image);
        dot(place, r_, r_, true);
    }

    double count(double norm) {
        task_.norms.push_back(norm_ = norm);
        ++iterations_;
        if (norm < least_) {
            least_ = norm;
            least_at_ = iterations_;
        }
        return norm;
    }

    /// A method has stalled if it has gone as long without a new low as it took to get there, and 50 iterations more.
    bool goes_on() const {
        return norm_ > task_.target && std::isfinite(norm_) && iterations_ < task_.limit &&
               iterations_ < 2 * least_at_ + 50;
    }

    /// Builds an orthonormal basis in the odd vectors, with their preconditioned forms in the even ones. Givens
    /// rotations keep the least-squares problem triangular.
    void gmres_cycle() {
        auto const basis = [&](std::size_t nth) -> Vector const& { return system_.vector(2 * nth + 1); };
        auto const direction = [&](std::size_t nth) -> Vector const& { return system_.vector(2 * nth + 2); };
        struct Rotation {
            void apply(double& a, double& b) const {
                double const first = cosine * a + sine * b;
                b = cosine * b - sine * a;
                a = first;
            }

            double cosine;
            double sine;
        };
        std::vector<std::vector<double>> triangle;
        std::vector<Rotation> rotations;
        std::vector<double> right{norm_};
        system_.combine(basis(0), {1 / norm_}, r_, {0}, r_);
        while (goes_on() && std::ssize(triangle) < task_.restart) {
            std::size_t const last = triangle.size();
            auto const& next = basis(last + 1);
            system_.precondition(direction(last), basis(last));
            system_.multiply(next, direction(last));
            int place = 0;
            for (std::size_t nth = 0; nth <= last; ++nth, ++place) {
                dot(place, next, basis(nth), true);
                system_.combine(next, {1}, next, {-1, executor_.sum_at(place)}, basis(nth));
            }
            dot(place, next, next, true);
            auto column = executor_.read(0, place + 1);
            double const length = column.back() = std::sqrt(column.back());
            system_.combine(next, {length > 0 ? 1 / length : 0}, next, {0}, next);
            for (std::size_t nth = 0; nth < last; ++nth)
                rotations[nth].apply(column[nth], column[nth + 1]);
            double const pivot = std::hypot(column[last], length);
            if (pivot == 0 || !std::isfinite(pivot)) {
                count(norm_);
                break;
            }
            rotations.push_back({column[last] / pivot, length / pivot});
            column[last] = pivot;
            triangle.push_back(column);
            right.push_back(0);
            rotations.back().apply(right[last], right[last + 1]);
            count(std::abs(right.back()));
        }

        std::size_t const size = triangle.size();
        for (std::size_t nth = size; nth-- > 0;) {
            double const amount = std::exchange(right[nth], 0) / triangle[nth][nth];
            for (std::size_t earlier = 0; earlier < nth; ++earlier)
                right[earlier] -= amount * triangle[nth][earlier];
            system_.combine(task_.x, {1}, task_.x, {amount}, direction(nth));
        }
        // Undoing the rotations gives the residual in the basis.
        for (std::size_t nth = size; nth-- > 0;)
            Rotation{rotations[nth].cosine, -rotations[nth].sine}.apply(right[nth], right[nth + 1]);
        for (std::size_t nth = 0; nth <= size && goes_on(); ++nth)
            system_.combine(r_, {nth == 0 ? 0.0 : 1.0}, r_, {right[nth]}, basis(nth));
    }

    LinearSystem& system_;
    Executor& executor_;
    KrylovTask const& task_;
    Vector const& r_;
    double norm_;
    double least_;
    Index iterations_ = 0;
    Index least_at_ = 0;
};

} // namespace

double run_krylov(stencil::Method method, LinearSystem& system, KrylovTask const& task) {
    Krylov krylov(system, task);
    return method == stencil::Method::conjugate_gradients ? krylov.conjugate_gradients()
           : method == stencil::Method::bicgstab          ? krylov.bicgstab()
                                                          : krylov.gmres();
}

} // namespace suri::detail::solver
