// Derivatives that users give, for an opaque stage or to improve on those of a functor. Tangents and adjoints take them
// in place of the chain rule.
#pragma once

#include <suri/autodiff/derivatives.hpp>

namespace suri {
namespace detail::autodiff {

class Rule {
public:
    virtual std::vector<Shared<StageState>> stages(Shared<DifferentiationContext> const& context) const = 0;

protected:
    ~Rule() = default;
};

struct Rules {
    static constexpr std::string_view attachment_name = "derivative rules";

    Shared<Rule> adjoint{};
    Shared<Rule> tangent{};
    bool is_frozen = false;
};

/// Returns what the user has said of the stage's derivatives, or null.
inline Shared<Rules> rules_of(StageState const& stage) {
    return stage.attachments.get<Rules>();
}

/// Returns a copy of the stage that has these rules as well as its earlier ones.
Shared<StageState> with_rules(StageState const& stage, Rules const& rules);

template <class Make, class Acc>
concept MakesPart = std::copy_constructible<Make> &&
                    PartOn<std::invoke_result_t<Make const&, suri::autodiff::Derivatives<Acc> const&>, Acc>;

template <class Acc, class Make>
class RuleOf final : public Rule {
public:
    explicit RuleOf(Make const& make) : make_(make) {}

    std::vector<Shared<StageState>> stages(Shared<DifferentiationContext> const& context) const override {
        Traceable made;
        append(made, state_of(make_(suri::autodiff::Derivatives<Acc>(context))));
        return made.stages;
    }

private:
    Make make_;
};

} // namespace detail::autodiff

namespace autodiff {

/// Returns the same stage, whose adjoint is the stage or step that `make(d)` returns. When the adjoint runs, fields and
/// scalars are as they were before `stage`, and `d[x]` is the derivative with respect to `x` after `stage`. The adjoint
/// must turn `d[x]` into the derivative with respect to `x` before `stage`.
template <Backend Acc, class Signature, detail::autodiff::MakesPart<Acc> Make>
stencil::Stage<Acc, Signature> with_adjoint(stencil::Stage<Acc, Signature> const& stage, Make const& make) {
    using namespace detail::autodiff;
    detail::Shared<RuleOf<Acc, Make>> const rule(std::in_place, make);
    return stencil::Stage<Acc, Signature>(with_rules(*detail::state_of(stage), Rules{.adjoint = rule}));
}

/// Returns the same stage, whose tangent is the stage or step that `make(d)` returns. The tangent runs just before
/// `stage`, and must set `d[x]` for every `x` that `stage` writes.
template <Backend Acc, class Signature, detail::autodiff::MakesPart<Acc> Make>
stencil::Stage<Acc, Signature> with_tangent(stencil::Stage<Acc, Signature> const& stage, Make const& make) {
    using namespace detail::autodiff;
    detail::Shared<RuleOf<Acc, Make>> const rule(std::in_place, make);
    return stencil::Stage<Acc, Signature>(with_rules(*detail::state_of(stage), Rules{.tangent = rule}));
}

/// Returns the same stage, whose results are recorded and count as constants.
template <Backend Acc, class Signature>
stencil::Stage<Acc, Signature> frozen(stencil::Stage<Acc, Signature> const& stage) {
    using namespace detail::autodiff;
    return stencil::Stage<Acc, Signature>(with_rules(*detail::state_of(stage), Rules{.is_frozen = true}));
}

} // namespace autodiff
} // namespace suri
