// Chooses which families of expressions to store, by a cost model, and sorts the stores into passes.
#include "passes.hpp"

#include <algorithm>
#include <optional>
#include <set>

namespace suri::detail::autodiff {
namespace {

// These costs are in simple operations for each point.
constexpr int cost_of_store = 10;
constexpr int cost_of_stream = 3;
constexpr int cost_of_pass = 6;

/// Returns the shift that brings a node's box within the grid's points, if there is such a shift.
std::optional<Vec<3, int>> shift_into_grid(Expressions const& expressions, NodeId node) {
    auto const& box = expressions.placement(node).box;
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

/// Begins by storing every family that is needed at more points than its users are. Then it takes back each store that
/// does not pay, once from the leaves upwards and once from the roots downwards, and keeps the cheaper result.
class StoreChoice {
public:
    using Stored = Table<NodeId, FamilyId>;

    StoreChoice(Expressions& expressions, std::vector<Root> const& roots) : expressions_(expressions), roots_(roots) {
        std::vector<NodeId> values(roots.size());
        std::ranges::transform(roots, values.begin(), &Root::value);
        Table<int, FamilyId> members(expressions.families());
        for (NodeId const node : expressions.needed_by(values))
            if (members[family_of(node)]++ == 0)
                families_.push_back(family_of(node));
        std::ranges::sort(families_);

        Table<int, FamilyId> members_of_a_user(expressions.families());
        for (FamilyId const family : families_)
            for (NodeId const operand : expressions[expressions.first_member(family)].inputs())
                members_of_a_user[family_of(operand)] = greater(members_of_a_user[family_of(operand)], members[family]);
        stored = Stored(expressions.families(), NodeId::none);
        for (FamilyId const family : families_) {
            NodeId const first_member = expressions.first_member(family);
            if (auto const by = shift_into_grid(expressions, first_member);
                by && members[family] > greater(members_of_a_user[family], 1) &&
                expressions[first_member].kind == Kind::real && !expressions[first_member].is_leaf())
                stored[family] = expressions.shift(first_member, *by);
        }

        auto const all = stored;
        Index const cost_upwards = improve(all, families_);
        auto const upwards = std::exchange(stored, all);
        if (cost_upwards < improve(all, {families_.rbegin(), families_.rend()}))
            stored = upwards;
        plan();
    }

    int pass_of(Root const& root) const {
        return root.may_be_early ? passes_before_[family_of(root.value)] : passes.count() - 1;
    }

    Stored stored;                    ///< This is the member of each family that is stored, if any.
    Table<std::set<FamilyId>> passes; ///< Each pass stores these families. The last stores none.

private:
    FamilyId family_of(NodeId node) const { return expressions_.placement(node).family; }

    /// Toggles the store of one family after another, for as long as that lowers the cost. Returns the cost.
    Index improve(Stored const& candidates, std::vector<FamilyId> const& order) {
        Index least = plan();
        for (bool has_changed = true; std::exchange(has_changed, false);) {
            for (FamilyId const family : order) {
                if (candidates[family] == NodeId::none)
                    continue;
                NodeId const before =
                    std::exchange(stored[family], stored[family] == NodeId::none ? candidates[family] : NodeId::none);
                if (Index const cost = plan(); cost < least || (cost == least && before != NodeId::none)) {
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
        passes_before_.resize(stored.size());
        int count = 1;
        for (FamilyId const family : families_) {
            passes_before_[family] = 0;
            for (NodeId const operand : expressions_[expressions_.first_member(family)].inputs())
                passes_before_[family] =
                    greater(passes_before_[family],
                            passes_before_[family_of(operand)] + (stored[family_of(operand)] != NodeId::none ? 1 : 0));
            count = greater(count, passes_before_[family] + (stored[family] != NodeId::none ? 2 : 1));
        }
        passes = Table<std::set<FamilyId>>(count);
        visited_.resize(static_cast<std::size_t>(expressions_.graph().size()));
        streamed_.resize(stored.size());
        cost_ = 0;
        for (int pass = count - 1; pass >= 0; --pass) {
            ++stamp_;
            cost_ += passes[pass].empty() ? 0 : cost_of_pass + cost_of_store * std::ssize(passes[pass]);
            for (FamilyId const family : passes[pass])
                visit(stored[family], pass);
            for (auto const& root : roots_)
                if (pass_of(root) == pass)
                    visit(root.value, pass);
        }
        return cost_;
    }

    void visit(NodeId node, int pass) {
        if (expressions_.placement(node).axes == 0 || std::exchange(visited_[node], stamp_) == stamp_)
            return;
        FamilyId const family = family_of(node);
        bool const is_loaded = stored[family] != NodeId::none && passes_before_[family] < pass;
        if (is_loaded)
            passes[passes_before_[family]].insert(family);
        if (is_loaded || expressions_[node].opcode == Opcode::read) {
            cost_ += 1 + (std::exchange(streamed_[family], stamp_) != stamp_ ? cost_of_stream : 0);
            return;
        }
        cost_ += info_of(expressions_[node].opcode).cost.cpu;
        for (NodeId const operand : expressions_[node].inputs())
            visit(operand, pass);
    }

    Expressions const& expressions_;
    std::vector<Root> const& roots_;
    std::vector<FamilyId> families_;
    Table<int, FamilyId> passes_before_;
    NodeTable<int> visited_;
    Table<int, FamilyId> streamed_;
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
    found->field->may_hold_nan = true; // A branch that is not taken may give one.
    return found->field;
}

void Temporaries::release_all() {
    for (auto& entry : entries_)
        entry.is_taken = false;
}

Passes store_shared_parts(Expressions& expressions, std::vector<Root>& roots, Temporaries& temporaries, bool in_float) {
    auto const type = in_float ? ElementType::float32 : ElementType::float64;
    StoreChoice const choice(expressions, roots);
    std::map<FamilyId, Variable> variables; // These hold what the passes so far have stored.
    auto const replace = [&](NodeId node) {
        auto const placement = expressions.placement(node);
        auto const found = variables.find(placement.family);
        return found == variables.end()
                   ? NodeId::none
                   : expressions.read(found->second,
                                      placement.anchor - expressions.placement(choice.stored[placement.family]).anchor);
    };

    Passes passes;
    auto const given = roots;
    for (int pass = 0; pass < choice.passes.count(); ++pass) {
        auto const& families = choice.passes[pass];
        std::vector<Assignment> results;
        std::unordered_map<NodeId, NodeId> made;
        for (std::size_t i = 0; i < roots.size(); ++i)
            if (choice.pass_of(given[i]) == pass)
                roots[i] = {expressions.rewrite(given[i].value, replace, made), given[i].may_be_early, passes.size()};
        for (FamilyId const family : families) {
            auto const box =
                intersection(expressions.placement(choice.stored[family]).box, all_points(*expressions.grid));
            results.push_back(
                {{temporaries.take(box, type)}, expressions.rewrite(choice.stored[family], replace, made), box});
        }
        for (auto result = results.begin(); FamilyId const family : families) {
            bool const vanishes = expressions.placement(choice.stored[family]).vanishes;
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
