#include "passes.hpp"

#include <algorithm>
#include <optional>
#include <set>

namespace suri::detail::autodiff {
namespace {

// In simple operations for each point.
constexpr int cost_of_store = 10;
constexpr int cost_of_stream = 3;
constexpr int cost_of_pass = 6;

/// The shift that brings a node's box within the grid's points, if any does.
std::optional<Vec<3, int>> shift_into_grid(Expressions const& expressions, int node) {
    auto const& box = expressions.traits(node).box;
    auto const points = all_points(*expressions.grid).hi;
    Vec<3, int> by;
    for (int axis = 0; axis < 3; ++axis) {
        if (expressions.grid->axes[axis].periodic)
            continue;
        if (box.empty() || box.extents()[axis] > points[axis])
            return {};
        by[axis] = static_cast<int>(lesser(box.lo[axis], 0) + greater(box.hi[axis] - points[axis], 0));
    }
    return by;
}

/// Begins by storing all that is needed at more points than its users are, then takes back each store that does not
/// pay, from either end.
class StoreChoice {
public:
    StoreChoice(Expressions& expressions, std::vector<Root> const& roots) : expressions_(expressions), roots_(roots) {
        std::vector<int> values(roots.size());
        std::ranges::transform(roots, values.begin(), &Root::value);
        Table<int> members(expressions.families());
        for (int const node : expressions.needed_by(values))
            if (members[family_of(node)]++ == 0)
                families_.push_back(family_of(node));
        std::ranges::sort(families_);

        Table<int> members_of_a_user(expressions.families());
        for (int const family : families_)
            for (int const operand : expressions[expressions.founder(family)].inputs())
                members_of_a_user[family_of(operand)] = greater(members_of_a_user[family_of(operand)], members[family]);
        stored = Table<int>(expressions.families(), -1);
        for (int const family : families_) {
            int const founder = expressions.founder(family);
            if (auto const by = shift_into_grid(expressions, founder);
                by && members[family] > greater(members_of_a_user[family], 1) &&
                expressions[founder].kind == Kind::real && !expressions[founder].inputs().empty())
                stored[family] = expressions.shift(founder, *by);
        }

        auto const all = stored;
        Index const cost_upwards = improve(all, families_);
        auto const upwards = std::exchange(stored, all);
        if (cost_upwards < improve(all, {families_.rbegin(), families_.rend()}))
            stored = upwards;
        plan();
    }

    int pass_of(Root const& root) const {
        return root.may_be_early ? earlier_[family_of(root.value)] : passes.count() - 1;
    }

    Table<int> stored;           ///< for each family, the member that is stored, or -1
    Table<std::set<int>> passes; ///< the families that each stores; the last has none

private:
    int family_of(int node) const { return expressions_.traits(node).family; }

    /// Changes its mind on one family after another, for as long as that pays. Returns the cost.
    Index improve(Table<int> const& candidates, std::vector<int> const& order) {
        Index least = plan();
        for (bool has_changed = true; std::exchange(has_changed, false);) {
            for (int const family : order) {
                if (candidates[family] < 0)
                    continue;
                int const before = std::exchange(stored[family], stored[family] < 0 ? candidates[family] : -1);
                if (Index const cost = plan(); cost < least || (cost == least && before >= 0)) {
                    least = cost;
                    has_changed = true;
                } else {
                    stored[family] = before;
                }
            }
        }
        return least;
    }

    /// Puts each store into the first pass that it can be in, and returns the cost of all.
    Index plan() {
        earlier_.resize(stored.size());
        int count = 1;
        for (int const family : families_) {
            earlier_[family] = 0;
            for (int const operand : expressions_[expressions_.founder(family)].inputs())
                earlier_[family] =
                    greater(earlier_[family], earlier_[family_of(operand)] + (stored[family_of(operand)] >= 0 ? 1 : 0));
            count = greater(count, earlier_[family] + (stored[family] >= 0 ? 2 : 1));
        }
        passes = Table<std::set<int>>(count);
        visited_.resize(static_cast<std::size_t>(expressions_.size()));
        streamed_.resize(stored.size());
        cost_ = 0;
        for (int pass = count - 1; pass >= 0; --pass) {
            ++stamp_;
            cost_ += passes[pass].empty() ? 0 : cost_of_pass + cost_of_store * std::ssize(passes[pass]);
            for (int const family : passes[pass])
                visit(stored[family], pass);
            for (auto const& root : roots_)
                if (pass_of(root) == pass)
                    visit(root.value, pass);
        }
        return cost_;
    }

    void visit(int node, int pass) {
        if (expressions_.traits(node).axes == 0 || std::exchange(visited_[node], stamp_) == stamp_)
            return;
        int const family = family_of(node);
        bool const is_loaded = stored[family] >= 0 && earlier_[family] < pass;
        if (is_loaded)
            passes[earlier_[family]].insert(family);
        if (is_loaded || expressions_[node].code == Opcode::read) {
            cost_ += 1 + (std::exchange(streamed_[family], stamp_) != stamp_ ? cost_of_stream : 0);
            return;
        }
        cost_ += info_of(expressions_[node].code).cost.cpu;
        for (int const operand : expressions_[node].inputs())
            visit(operand, pass);
    }

    Expressions const& expressions_;
    std::vector<Root> const& roots_;
    std::vector<int> families_;
    Table<int> earlier_; ///< how many passes each family waits for
    Table<int> visited_;
    Table<int> streamed_;
    int stamp_ = 0;
    Index cost_ = 0;
};

} // namespace

Shared<FieldState> Temporaries::take(Box<3> const& box, ElementType type) {
    auto found = std::ranges::find_if(
        entries_, [&](Entry const& entry) { return !entry.is_taken && entry.box == box && entry.field->type == type; });
    if (found == entries_.end())
        found = entries_.insert(found, {field_without_storage(grid_, join({"temporary ", Index{std::ssize(entries_)}}),
                                                              nodes_of(*grid_), type, {}),
                                        box, false});
    found->is_taken = true;
    found->field->may_hold_nan = true; // from a branch that is not taken
    return found->field;
}

void Temporaries::release_all() {
    for (auto& entry : entries_)
        entry.is_taken = false;
}

Passes store_shared_parts(Expressions& expressions, std::vector<Root>& roots, Temporaries& temporaries, bool in_float) {
    auto const type = in_float ? ElementType::float32 : ElementType::float64;
    StoreChoice const choice(expressions, roots);
    std::map<int, Variable> variables; // by family, of the passes so far
    auto const replace = [&](int node) {
        auto const traits = expressions.traits(node);
        auto const found = variables.find(traits.family);
        return found == variables.end()
                   ? -1
                   : expressions.read(found->second,
                                      traits.anchor - expressions.traits(choice.stored[traits.family]).anchor);
    };

    Passes passes;
    auto const given = roots;
    for (int pass = 0; pass < choice.passes.count(); ++pass) {
        auto const& families = choice.passes[pass];
        std::vector<Result> results;
        std::unordered_map<int, int> made;
        for (std::size_t i = 0; i < roots.size(); ++i)
            if (choice.pass_of(given[i]) == pass)
                roots[i] = {expressions.rewrite(given[i].value, replace, made), given[i].may_be_early, passes.size()};
        for (int const family : families) {
            auto const box = intersection(expressions.traits(choice.stored[family]).box, all_points(*expressions.grid));
            results.push_back(
                {{temporaries.take(box, type)}, expressions.rewrite(choice.stored[family], replace, made), box});
        }
        for (auto result = results.begin(); int const family : families) {
            bool const vanishes = expressions.traits(choice.stored[family]).vanishes;
            variables[family] = {.of = result->to,
                                 .box = result->region,
                                 .outside = vanishes ? Variable::Outside::zero : Variable::Outside::unused};
            ++result;
        }
        if (!results.empty())
            passes.push_back(results);
    }
    return passes;
}

} // namespace suri::detail::autodiff
