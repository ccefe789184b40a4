// Keeps the matrices up to date, and applies them and their preconditioners to vectors.
#include "linear_system.hpp"

#include <suri/grid/wrapped.hpp>
#include <suri/ranks/collective.hpp>
#include <suri/run/access.hpp>

#include <algorithm>
#include <cmath>

namespace suri::detail::solver {
namespace {

using autodiff::Quantity;

std::vector<Quantity> unknowns_of(StageState const& residual, std::size_t count) {
    std::vector<Quantity> all;
    all.reserve(count);
    for (std::size_t nth = 0; nth < count; ++nth)
        all.push_back({residual.arguments[count + nth].field});
    return all;
}

} // namespace

void mark_written(Vector const& parts) {
    for (auto const& part : parts) {
        part.field->mark_changed();
        note_written(*part.field, part.field->held());
    }
}

LinearSystem::LinearSystem(BackendTable const& backend_table, Shared<StageState> const& residual, int count,
                           stencil::SolveOptions const& options)
    : executor(backend_table, residual->grid->queue,
               residual->writes_profiles ? Shared<Transport>() : residual->grid->ranks, options.restart + 7),
      jacobian(
          autodiff::find_jacobian(backend_table, residual, unknowns_of(*residual, static_cast<std::size_t>(count)))),
      backend_table_(backend_table), residual_(residual), code_(options.code),
      kind_(state_of(options.preconditioner).kind), mean_place_(options.restart + 6),
      for_tables_(backend_table, residual->grid->queue, {}, 0) {
    auto output = residual->arguments.begin();
    for (auto const& coefficients : jacobian.coefficients) {
        auto const& block = blocks.emplace_back(executor, for_tables_, FieldPart{output[count].field, output->region},
                                                output->field, coefficients);
        unknowns.push_back(block.unknown);
        residuals.push_back(block.residual);
        ++output;
    }
    if (!jacobian.stages.empty())
        coefficients_ = plan_stages(jacobian.stages);
    if (kind_ == Kind::step)
        take_users_step(state_of(options.preconditioner));
}

Vector LinearSystem::parts_of(std::vector<Quantity> const& fields) const {
    Vector parts;
    for (auto const& block : blocks)
        parts.push_back(block.part_of(fields[parts.size()].field));
    return parts;
}

// The first stage only says that the solver has set the step's inputs, so that a restart does not ask for them.
void LinearSystem::take_users_step(Preconditioning const& given) {
    auto const refuse = [&](Pieces why) {
        fail({"solve: the preconditioner of \"", residual_->name, "\" ", join(why)});
    };
    StageBuilder inputs(StageState::Kind::opaque, "the inputs of a preconditioner");
    inputs.on_grid(residual_->grid, "the unknown");
    for (auto const* const fields : {&given.residuals, &given.corrections}) {
        if (fields->size() != blocks.size())
            refuse({"has ", std::ssize(*fields), " fields where the unknown has ", std::ssize(blocks)});
        for (auto unknown = unknowns.begin(); auto const& [field, scalar] : *fields) {
            if (field->location != unknown->field->location || field->all_points() != unknown->field->all_points())
                refuse({"has \"", field->name, "\" at other points than \"", unknown->field->name, "\""});
            FieldUse{{field, field->all_points()}, false, true, 0}.add_to(inputs);
            ++unknown;
        }
    }
    Stages stages{inputs.finish({})};
    append_stages(stages, given.step);
    for (auto const& stage : stages)
        for (auto const& output : stage->arguments)
            if (output.written && output.field &&
                std::ranges::count(residual_->arguments, output.field, &Argument::field) > 0)
                refuse({"writes \"", output.field->name, "\", which the residual reads; give it fields of its own"});
    users_step = plan_stages(stages);
    users_residuals_ = parts_of(given.residuals);
    users_corrections_ = parts_of(given.corrections);
}

void LinearSystem::run(Plan const& plan) {
    executor.flush();
    run_within_step(executor.kernels(), plan, 1, {.fused_steps = 1});
}

LinearSystem::Derived LinearSystem::derive(bool transposes) const {
    auto const inputs = unknowns_of(*residual_, blocks.size());
    auto const made = autodiff::linearise_stencil(backend_table_, residual_, inputs, transposes, code_);
    Derived derived{made.plan, {}, {}};
    for (auto const& block : blocks) {
        derived.from.push_back(block.part_of(derivative_in(*made.context, Quantity{block.unknown.field}).field));
        derived.to.push_back(block.part_of(derivative_in(*made.context, Quantity{block.residual.field}).field));
    }
    if (transposes)
        std::swap(derived.from, derived.to);
    return derived;
}

Plan const& LinearSystem::provide_transpose() {
    if (!derived_[1].plan) {
        derived_[1] = derive(true);
        built_for_.reset(); // The user's step has no transpose, so multigrid must stand in for it.
    }
    return *derived_[1].plan;
}

std::vector<double> LinearSystem::stamp() const {
    std::vector<double> all{jacobian.reads_step_number ? static_cast<double>(residual_->grid->step) : 0};
    for (auto const& [field, scalar] : jacobian.sources)
        all.push_back(scalar                    ? read_scalar(*scalar)
                      : field->open_writers > 0 ? std::nan("")
                                                : static_cast<double>(field->changes));
    return all;
}

bool LinearSystem::update() {
    if (!on_any_rank(residual_->grid->ranks, built_for_ != stamp()))
        return true;
    built_for_.reset();
    for_tables_.count_threads();
    if (coefficients_)
        run(*coefficients_);
    if (!build())
        return false;
    built_for_ = stamp();
    ++builds;
    return true;
}

bool LinearSystem::build() {
    is_banded_ = is_exact_ = is_symmetric_ = false;
    if (may_be_banded()) {
        auto const outcome = blocks[0].factorise();
        is_banded_ = outcome == Banded::Outcome::factorised;
        if (outcome != Banded::Outcome::singular)
            return is_banded_;
    }
    for (auto& block : blocks) {
        block.assemble();
        if (!block.traits.is_finite)
            return false;
    }
    auto const& traits = blocks[0].traits;
    if (blocks.size() == 1 && (uses_multigrid() || !traits.has_isolated_rows)) {
        is_exact_ = traits.is_exact && !jacobian.couples_at_walls;
        is_symmetric_ = is_exact_ ? traits.is_symmetric : proves_symmetric();
    }
    for (auto& block : blocks)
        block.complete(is_symmetric_ || block.traits.is_symmetric,
                       uses_multigrid() || (kind_ == Kind::step && derived_[1].plan));
    return true;
}

// For a symmetric matrix, x · M y equals y · M x. Any two vectors without a pattern will show a difference.
bool LinearSystem::proves_symmetric() {
    auto& block = blocks[0];
    auto const& product = vector(0);
    for (std::size_t nth = 1; nth < 3; ++nth)
        block.mesh->add(Scramble{{}, vector(nth)[0].array(), block.matrix(), nth});
    double forms[2];
    double size = 0;
    for (std::size_t nth = 1; nth < 3; ++nth) {
        multiply_by_stages(product, vector(nth));
        size += norm(product, false);
        dot(product, vector(3 - nth));
        forms[nth - 1] = executor.take_sums()[0];
    }
    return std::abs(forms[0] - forms[1]) <= (block.unknown.field->type == ElementType::float32 ? 1e-6 : 1e-11) * size;
}

Vector const& LinearSystem::vector(std::size_t number) {
    while (vectors_.size() <= number) {
        Vector made;
        for (auto const& block : blocks)
            made.push_back(block.mesh->make_part("a vector of solve"));
        vectors_.push_back(made);
    }
    return vectors_[number];
}

Vector LinearSystem::make_plain_vector(std::string_view name) const {
    Vector made;
    for (auto const& block : blocks)
        made.push_back(block.make_plain_part(name));
    return made;
}

void LinearSystem::convert(Vector const& to, Scaling const& scaling, Vector const& from, Vector const& base) {
    for (std::size_t nth = 0; auto const& block : blocks) {
        block.mesh->add(Convert{{},
                                to[nth].values(),
                                scaling.factor * (scaling.by_sign ? block.sign : 1),
                                (block.*scaling.weights)(),
                                from[nth].values(),
                                base.empty() ? Values{} : base[nth].values()});
        ++nth;
    }
}

void LinearSystem::clear(Vector const& x) {
    for (auto part = x.begin(); auto const& block : blocks)
        block.mesh->clear(*part++);
}

void LinearSystem::combine(Vector const& to, Factor const& a, Vector const& x, Factor const& b, Vector const& y) {
    for (std::size_t nth = 0; nth < blocks.size(); ++nth)
        blocks[nth].mesh->add(Combine{{}, to[nth].array(), a, x[nth].array(), b, y[nth].array()});
}

void LinearSystem::dot(Vector const& x, Vector const& y, bool as_residuals) {
    for (std::size_t nth = 0; auto const& block : blocks) {
        block.mesh->add(Dot{{}, x[nth].array(), y[nth].array(), as_residuals ? block.inverse_weights() : block.ones()});
        ++nth;
    }
}

double LinearSystem::norm(Vector const& x, bool as_residual) {
    dot(x, x, as_residual);
    return std::sqrt(executor.take_sums()[0]);
}

Reading LinearSystem::reading() const {
    return is_symmetric_ ? Reading::symmetric : is_transposed ? Reading::transposed : Reading::plain;
}

void LinearSystem::multiply(Vector const& to, Vector const& from) {
    auto const& block = blocks[0];
    if (is_exact_) {
        block.mesh->exchange(from, 1);
        block.mesh->add(Multiply{{}, to[0].array(), block.matrix(), reading(), from[0].array()});
    } else {
        multiply_by_stages(to, from);
        if (eliminates_isolated())
            block.mesh->add(ShiftActive{{}, to[0].array(), block.matrix(), {0}, block.ones(), false});
    }
    // Only a symmetric matrix is sure to give a product that has no mean.
    if (!is_symmetric_ && !is_transposed)
        remove_incompatible_part(to);
}

/// Subtracts the multiple of the second weights that brings the sum of x times the first weights to zero.
void LinearSystem::shift(Vector const& x, Weights const& in_sum, Weights const& in_shift) {
    auto const& block = blocks[0];
    block.mesh->add(SumActive{{}, x[0].array(), block.matrix(), in_sum});
    executor.end_sums(mean_place_);
    block.mesh->add(ShiftActive{{},
                                x[0].array(),
                                block.matrix(),
                                {-1 / block.traits.active_weight, executor.sum_at(mean_place_)},
                                in_shift,
                                true});
}

void LinearSystem::remove_incompatible_part(Vector const& b) {
    if (is_singular())
        shift(b, blocks[0].ones(), blocks[0].weights());
}

double LinearSystem::incompatible_norm() {
    auto const& traits = blocks[0].traits;
    return is_singular()
               ? std::abs(executor.read(mean_place_, 1)[0] / traits.active_weight) * std::sqrt(traits.active_points)
               : 0;
}

void LinearSystem::remove_mean(Vector const& x) {
    shift(x, blocks[0].weights(), blocks[0].ones());
}

void LinearSystem::precondition(Vector const& z, Vector const& r) {
    apply_preconditioner(z, r);
    if (is_singular() && !is_symmetric_ && is_transposed) // This is the transpose of what `multiply` does.
        remove_mean(z);
}

void LinearSystem::multiply_by_stages(Vector const& to, Vector const& from) {
    auto& derived = derived_[is_transposed ? 1 : 0];
    if (!derived.plan)
        derived = derive(is_transposed);
    Scaling const of_rows{1, true, &Block::weights};
    if (is_transposed) // An adjoint adds to its result.
        clear(derived.to);
    convert(derived.from, is_transposed ? of_rows : Scaling{}, from);
    mark_written(derived.from);
    run(*derived.plan);
    convert(to, is_transposed ? Scaling{} : of_rows, derived.to);
}

void LinearSystem::apply_preconditioner(Vector const& z, Vector const& r) {
    if (is_banded_)
        return blocks[0].banded->apply(z[0], r[0], is_transposed);
    if (kind_ == Kind::step && !is_transposed) {
        clear(users_corrections_);
        convert(users_residuals_, {1, true, &Block::inverse_weights}, r);
        mark_written(users_residuals_);
        mark_written(users_corrections_);
        run(*users_step);
        return convert(z, {}, users_corrections_);
    }
    if (kind_ == Kind::none)
        return combine(z, {1}, r, {0}, r);
    for (std::size_t nth = 0; auto const& block : blocks) {
        block.multigrid->apply(z[nth], r[nth], block.traits.is_symmetric ? Reading::symmetric : reading());
        if (block.traits.has_isolated_rows && !eliminates_isolated())
            block.mesh->add(SolveIsolated{{}, z[nth].array(), block.matrix(), r[nth].array(), 1});
        ++nth;
    }
}

std::string LinearSystem::describe_preconditioner() const {
    if (is_updated() ? is_banded_ : may_be_banded())
        return join({"a banded solve along ", axis_name(blocks[0].band_axis()), "\n"});
    if (kind_ == Kind::step)
        return join({"the step that begins with \"", users_step->stages[1].stage->name, "\"\n"});
    if (kind_ == Kind::none)
        return "none\n";
    std::string text = blocks.size() == 1 ? "geometric multigrid\n" : "geometric multigrid for each unknown\n";
    for (auto const& block : blocks)
        text += block.multigrid && is_updated() ? block.multigrid->describe() : "";
    return text;
}

} // namespace suri::detail::solver
