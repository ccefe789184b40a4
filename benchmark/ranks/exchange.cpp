// The halos of eight fields, three deep, on a periodic grid that two ranks split along z.
#include "../compare.hpp"
#include "../plain.hpp"

#include <suri/mpi.hpp>
#include <suri/stencil.hpp>

#include <algorithm>

#include <omp.h>

namespace {

namespace st = suri::stencil;

constexpr int n = 128;
constexpr int depth = 3;
constexpr int side = n + 2 * depth;
constexpr int fields = 8;

/// All fields are one array, so that one message takes them all to a neighbour.
class PlainExchange {
public:
    /// It goes either to 26 neighbours at once, or axis by axis, with the corners in the later faces.
    PlainExchange(double* values, bool by_axis) : values_(values), phases_(by_axis ? 3 : 1) {
        for (int tag = 0; tag < 27; ++tag) {
            int const toward[] = {tag % 3 - 1, tag / 3 % 3 - 1, tag / 9 - 1};
            int const axes = std::abs(toward[0]) + std::abs(toward[1]) + std::abs(toward[2]);
            int const phase = by_axis ? std::abs(toward[1] + 2 * toward[2]) : 0;
            if (axes == 1 || (axes > 1 && !by_axis))
                phases_[static_cast<std::size_t>(phase)].push_back({tag, (st::rank_number() + std::abs(toward[2])) % 2,
                                                                    subarray(toward, phase, true),
                                                                    subarray(toward, phase, false)});
        }
    }

    void operator()() const {
        for (auto const& phase : phases_) {
            std::vector<MPI_Request> requests;
            requests.reserve(2 * phase.size());
            for (auto const& link : phase)
                MPI_Irecv(values_, 1, link.received, link.peer, link.tag, MPI_COMM_WORLD, &requests.emplace_back());
            for (auto const& link : phase)
                MPI_Isend(values_, 1, link.sent, link.peer, link.tag, MPI_COMM_WORLD, &requests.emplace_back());
            MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
        }
    }

private:
    struct Link {
        int tag;
        int peer;
        MPI_Datatype sent;
        MPI_Datatype received;
    };

    static MPI_Datatype subarray(int const* toward, int filled_axes, bool sent) {
        int const sizes[] = {side, side, side, fields};
        int counts[] = {side, side, side, fields};
        int starts[4] = {};
        for (int a = filled_axes; a < 3; ++a) {
            counts[a] = toward[a] == 0 ? n : depth;
            starts[a] = sent ? (toward[a] > 0 ? n : depth) : toward[a] == 0 ? depth : toward[a] > 0 ? 0 : n + depth;
        }
        MPI_Datatype type = MPI_DATATYPE_NULL;
        MPI_Type_create_subarray(4, sizes, counts, starts, MPI_ORDER_FORTRAN, MPI_DOUBLE, &type);
        MPI_Type_commit(&type);
        return type;
    }

    double* values_;
    std::vector<std::vector<Link>> phases_;
};

void exchange_128(benchmark::State& state) {
    omp_set_num_threads(1);
    st::Axis const axis{.cells = n, .periodic = true};
    auto const grid = st::make_grid<suri::AccOpenMp>({.z = 2}, axis, axis, st::Axis{.cells = 2L * n, .periodic = true});
    plain::Array<double> const values(long{fields} * side * side * side);
    auto const part = [&](int field) {
        return suri::View(values.data() + long{field} * side * side * side, suri::Vec<3>::all(side));
    };
    suri::Box<3> const own{suri::Vec<3>::all(depth), suri::Vec<3>::all(depth + n)};
    std::vector<st::Field<double, 3, suri::AccOpenMp>> f;
    for (int field = 0; field < fields; ++field) {
        st::assign(f.emplace_back(st::make_field<double>(grid, "f")),
                   [=](double x, double y, double z) { return field + x + y / 7 + z * z; });
        auto const open = st::access(f.back(), st::read);
        suri::copy(open.queue(), subview(part(field), own), open.view());
    }

    auto const ours = [&] { st::exchange(depth, f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7]); };
    PlainExchange const at_once(values.data(), false);
    PlainExchange const by_axis(values.data(), true);
    std::vector<double> gains(9);
    for (auto& gain : gains)
        gain = bench::seconds(at_once) / bench::seconds(by_axis);
    bool const axes_win = st::from_root(bench::median(gains) > 1);
    state.counters["baseline_messages"] = axes_win ? 6 : 26;
    bench::compare(state, bench::at_least(1.2), ours, axes_win ? by_axis : at_once);

    auto const open = st::access(f.back(), st::read, depth);
    std::vector<double> found(std::size_t{side} * side * side);
    suri::copy(open.queue(), found, open.view());
    bench::require(state, std::equal(found.begin(), found.end(), part(fields - 1).data()), "the halos differ");
}

SURI_COMPARISON(exchange_128, 100);

} // namespace
