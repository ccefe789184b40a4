// The programs of example/find_simd give the same results after their rewriting, at sizes that fill no whole packs too.
#include "../../example/find_simd/gauss_seidel_packs.hpp"
#include "../../example/find_simd/matrices_packs.hpp"
#include "../../example/find_simd/residual_packs.hpp"
#include "support/catch.hpp"

TEST_CASE("Gauss-Seidel in wavefronts has the bits of the scalar sweep") {
    for (std::size_t n = 3; n < 80; ++n) {
        auto scalar = gauss_seidel::start(n);
        auto packs = scalar;
        for (int step = 0; step < 2; ++step) {
            gauss_seidel::sweep(n, scalar.data());
            gauss_seidel::sweep_with_packs(n, packs.data());
        }
        CHECK(scalar != gauss_seidel::start(n));
        CHECK(packs == scalar);
    }
}

TEST_CASE("the residual without its test agrees to rounding") {
    for (std::size_t n = 3; n < 22; ++n) {
        auto const u = bratu::start(n);
        std::vector<double> scalar(n * n, 100);
        std::vector<double> packs(n * n, -100);
        bratu::residual(n, 0.1, u.data(), scalar.data());
        bratu::residual_with_packs(n, 0.1, u.data(), packs.data());
        for (std::size_t point = 0; point < n * n; ++point)
            REQUIRE(std::abs(packs[point] - scalar[point]) < 1e-14);
    }
}

TEST_CASE("matrices of packs have the products of scalar matrices") {
    for (std::size_t sites = 1; sites < 35; ++sites) {
        auto const a = su3::start(sites, 1);
        auto const b = su3::start(sites, 2);
        std::vector<su3::Matrix<float>> scalar(sites);
        auto packs = su3::to_packs(a);
        su3::multiply(a, b, scalar);
        su3::multiply(su3::to_packs(a), su3::to_packs(b), packs);
        CHECK((su3::from_packs(packs, sites) == scalar));
    }
}
