// A `Problem` in hypre's Struct interface, solved by conjugate gradients with one PFMG cycle as the preconditioner.
#pragma once

#include "problem.hpp"

#include <HYPRE_struct_ls.h>

namespace elliptic {

struct Pfmg {
    enum Relaxation { weighted_jacobi = 1, red_black = 2 };
    enum CoarseOperator { galerkin = 0, seven_point = 1 };

    Relaxation relaxation;
    CoarseOperator coarse_operator;
    bool skip_relaxation;
    int sweeps;
};

/// Each equation is multiplied by its cell's volume, which makes the matrix symmetric, and only half of it is stored.
/// For Poisson's equation on equal cells, only the diagonal is stored. The ranks split the grid along z.
class Hypre {
public:
    Hypre(Problem const& problem, int rank, int ranks)
        : lo_{0, 0, problem.n * rank / ranks}, hi_{problem.n - 1, problem.n - 1, problem.n * (rank + 1) / ranks - 1} {
        [[maybe_unused]] static int const started = HYPRE_Init();
        HYPRE_StructGridCreate(MPI_COMM_WORLD, 3, &grid_);
        HYPRE_StructGridSetExtents(grid_, lo_.data(), hi_.data());
        HYPRE_StructGridAssemble(grid_);
        HYPRE_StructStencilCreate(3, 4, &stencil_);
        int offsets[][3] = {{0, 0, 0}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
        for (int entry = 0; entry < 4; ++entry)
            HYPRE_StructStencilSetElement(stencil_, entry, offsets[entry]);
        for (auto* const vector : {&right_, &unknown_}) {
            HYPRE_StructVectorCreate(MPI_COMM_WORLD, grid_, vector);
            HYPRE_StructVectorInitialize(*vector);
        }
        assemble(problem);
    }

    Hypre(Hypre const&) = delete;
    Hypre& operator=(Hypre const&) = delete;

    ~Hypre() {
        HYPRE_StructVectorDestroy(unknown_);
        HYPRE_StructVectorDestroy(right_);
        HYPRE_StructMatrixDestroy(matrix_);
        HYPRE_StructStencilDestroy(stencil_);
        HYPRE_StructGridDestroy(grid_);
    }

    void clear() { HYPRE_StructVectorSetConstantValues(unknown_, 0); }

    /// Sets a solver up, solves from the present values, and returns the number of iterations.
    int solve(Pfmg const& options, double relative_residual) {
        HYPRE_StructSolver cycle = nullptr;
        HYPRE_StructPFMGCreate(MPI_COMM_WORLD, &cycle);
        HYPRE_StructPFMGSetMaxIter(cycle, 1);
        HYPRE_StructPFMGSetTol(cycle, 0);
        HYPRE_StructPFMGSetZeroGuess(cycle);
        HYPRE_StructPFMGSetRelaxType(cycle, options.relaxation);
        HYPRE_StructPFMGSetRAPType(cycle, options.coarse_operator);
        HYPRE_StructPFMGSetSkipRelax(cycle, options.skip_relaxation);
        HYPRE_StructPFMGSetNumPreRelax(cycle, options.sweeps);
        HYPRE_StructPFMGSetNumPostRelax(cycle, options.sweeps);

        HYPRE_StructSolver cg = nullptr;
        HYPRE_StructPCGCreate(MPI_COMM_WORLD, &cg);
        HYPRE_StructPCGSetTol(cg, relative_residual);
        HYPRE_StructPCGSetTwoNorm(cg, 1);
        HYPRE_StructPCGSetPrecond(cg, HYPRE_StructPFMGSolve, HYPRE_StructPFMGSetup, cycle);
        HYPRE_StructPCGSetup(cg, matrix_, right_, unknown_);
        HYPRE_StructPCGSolve(cg, matrix_, right_, unknown_);
        int iterations = 0;
        HYPRE_StructPCGGetNumIterations(cg, &iterations);
        HYPRE_StructPCGDestroy(cg);
        HYPRE_StructPFMGDestroy(cycle);
        return iterations;
    }

    /// Returns all cells on the root, x fastest. The ranks must have equal shares.
    std::vector<double> gather() {
        int const share = (hi_[0] + 1) * (hi_[1] + 1) * (hi_[2] - lo_[2] + 1);
        std::vector<double> own(static_cast<std::size_t>(share));
        HYPRE_StructVectorGetBoxValues(unknown_, lo_.data(), hi_.data(), own.data());
        auto const n = static_cast<std::size_t>(hi_[0]) + 1;
        std::vector<double> all(lo_[2] == 0 ? n * n * n : 0);
        MPI_Gather(own.data(), share, MPI_DOUBLE, all.data(), share, MPI_DOUBLE, 0, MPI_COMM_WORLD);
        return all;
    }

private:
    void assemble(Problem const& problem) {
        using Cell = std::array<int, 3>;
        std::array const all{problem.faces(0), problem.faces(1), problem.faces(2)};
        auto const face = [&](Cell const& cell, std::size_t a) { return all[a].begin() + cell[a]; };
        auto const width = [&](Cell const& cell, std::size_t a) { return face(cell, a)[1] - face(cell, a)[0]; };
        auto const centre = [&](Cell const& cell, std::size_t a) { return face(cell, a)[0] + width(cell, a) / 2; };
        auto const at = [&](auto function, Cell const& c) {
            return function(centre(c, 0), centre(c, 1), centre(c, 2));
        };
        auto const resistance = [&](Cell const& cell, std::size_t a) {
            return width(cell, a) / 2 / at(problem.conductivity, cell);
        };

        std::array<std::vector<double>, 4> weights;
        std::vector<double> right;
        int const n = problem.n;
        for (int index = lo_[2] * n * n; index < (hi_[2] + 1) * n * n; ++index) {
            Cell const cell{index % n, index / n % n, index / n / n};
            double const volume = width(cell, 0) * width(cell, 1) * width(cell, 2);
            right.push_back(volume * at(source, cell));
            double& diagonal = weights[0].emplace_back();
            for (std::size_t a = 0; a < 3; ++a) {
                for (int const side : {-1, 1}) {
                    Cell other = cell;
                    other[a] += side;
                    bool const inside = other[a] >= 0 && other[a] < n;
                    double const conductance =
                        volume / width(cell, a) / (resistance(cell, a) + (inside ? resistance(other, a) : 0));
                    diagonal += conductance;
                    if (side < 0)
                        weights[a + 1].push_back(inside ? -conductance : 0);
                }
            }
        }

        int entries[] = {0, 1, 2, 3};
        bool const constant = problem.conductivity == uniform && !problem.is_stretched();
        HYPRE_StructMatrixCreate(MPI_COMM_WORLD, grid_, stencil_, &matrix_);
        HYPRE_StructMatrixSetSymmetric(matrix_, 1);
        if (constant)
            HYPRE_StructMatrixSetConstantEntries(matrix_, 3, entries + 1);
        HYPRE_StructMatrixInitialize(matrix_);
        for (int& entry : entries) {
            auto& values = weights[static_cast<std::size_t>(entry)];
            if (constant && entry > 0)
                HYPRE_StructMatrixSetConstantValues(matrix_, 1, &entry, &values.back());
            else
                HYPRE_StructMatrixSetBoxValues(matrix_, lo_.data(), hi_.data(), 1, &entry, values.data());
        }
        HYPRE_StructMatrixAssemble(matrix_);
        HYPRE_StructVectorSetBoxValues(right_, lo_.data(), hi_.data(), right.data());
        HYPRE_StructVectorAssemble(right_);
        HYPRE_StructVectorAssemble(unknown_);
    }

    std::array<int, 3> lo_;
    std::array<int, 3> hi_;
    HYPRE_StructGrid grid_ = nullptr;
    HYPRE_StructStencil stencil_ = nullptr;
    HYPRE_StructMatrix matrix_ = nullptr;
    HYPRE_StructVector right_ = nullptr;
    HYPRE_StructVector unknown_ = nullptr;
};

} // namespace elliptic
