// Evaluates a gradient. It runs the steps forwards to the misfit, and then replays their adjoints backwards.
#include "adjoint.hpp"
#include "binomial.hpp"
#include "fixed_stages.hpp"
#include "replay.hpp"

#include <suri/autodiff/gradient.hpp>
#include <suri/grid/storage.hpp>
#include <suri/ranks/collective.hpp>
#include <suri/run/begin_run.hpp>

#include <algorithm>

namespace suri::detail::autodiff {

class GradientState {
public:
    GradientState(BackendTable const& backend_table, Traceable const& step, Index count, MisfitTerms const& terms,
                  std::vector<Quantity> const& inputs, suri::autodiff::Options const& options)
        : kernels_(backend_table.kernels), grid_(step.stages[0]->grid), count_(count), terms_(terms), options_(options),
          finished_(written_by(terms.finish.stages)), history_(grid_) {
        if (count < 0)
            fail({"gradient: ", count, " steps; the count must be 0 or more"});
        auto const all = add_misfits({step}, terms).finish;
        changing_ = written_by(all.stages);
        context =
            Shared<DifferentiationContext>(std::in_place, Direction::reverse, backend_table, options.code, all, inputs);
        context->is_active.keep_sources_of(check_terms(step.stages));

        auto const adjoints = adjoints_of(context, listening_);
        carried_ = carried_by(step.stages, adjoints);
        auto const middle = adjoints.begin() + std::ssize(step.stages);
        step_ = Replay(kernels_, step.stages, std::vector(adjoints.begin(), middle), changing_);
        finish_ = Replay(kernels_, terms.finish.stages, std::vector(middle, adjoints.end()), changing_);
        auto const sums = context->collect_all();
        collect_ = Replay(kernels_, sums, std::vector<Stages>(sums.size()), changing_);
        context->close();
    }

    double run() {
        prepare();
        std::vector<std::vector<double>> earlier_traces;
        earlier_traces.reserve(terms_.traces.size());
        for (auto const& term : terms_.traces)
            earlier_traces.push_back(recorded(*term.receivers));
        for (auto const& term : terms_.traces)
            replace_recorded(*term.receivers, {});
        auto const put_back = [&] {
            while (history_.size() > 1)
                history_.pop();
            history_.restore();
            history_.pop();
            for (auto traces = earlier_traces.begin(); auto const& term : terms_.traces)
                replace_recorded(*term.receivers, *traces++);
            grid_->queue->wait();
        };
        history_.push(changing_);
        try {
            together(grid_->ranks, [&] {
                Running const running(*grid_);
                context->clear_all();
                cost.forward_steps = 0;
                if (most_states_ == overflow || count_ == 0)
                    reverse_with_all_states();
                else
                    reverse_with_checkpoints();
                collect_.advance(history_, {}, false);
            });
        } catch (...) {
            put_back();
            throw;
        }
        put_back();
        return misfit;
    }

    Shared<DifferentiationContext> context;
    double misfit = 0;
    suri::autodiff::Cost cost;

private:
    /// Checks the misfit's terms, and returns the quantities that they read.
    std::vector<Quantity> check_terms(Stages const& step) {
        std::vector<Quantity> read;
        for (auto const& scalar : terms_.scalars) {
            read.push_back({.scalar = scalar});
            if (std::ranges::count(changing_, read.back()) == 0)
                fail({"gradient: no stage sets the misfit \"", scalar->name,
                      "\"; pass the stage that does to misfit, after the scalar"});
        }
        for (auto const& [receivers, function, observed] : terms_.traces) {
            read.push_back(quantity_of(receivers->arguments[0]));
            auto const runs_in = [&, &action = receivers->action](Stages const& stages) {
                return std::ranges::count_if(stages, [&](auto const& stage) { return stage->action == action; });
            };
            if (runs_in(step) + runs_in(terms_.finish.stages) == 0)
                fail({"gradient: the misfit's receivers of \"", read.back().name(), "\" are not in the step"});
            Index const rows = runs_in(step) * count_ + runs_in(terms_.finish.stages);
            if (Index const sites = receiver_count(*receivers); !function && std::ssize(observed) != rows * sites)
                fail({"gradient: ", Index{std::ssize(observed)}, " samples were observed, but the ", sites,
                      " receivers of \"", read.back().name(), "\" will record ", rows, " each"});
            listening_.insert(&*receivers->action);
        }
        return read;
    }

    /// Does all that can fail, apart from allocating the states.
    void prepare() {
        auto halo = step_.choose_tiles();
        std::vector<Shared<Plan>> plans;
        for (auto const* const replay : {&step_, &finish_, &collect_})
            std::ranges::copy(replay->plans(), std::back_inserter(plans));
        GhostWidths ghost_widths;
        for (auto const& plan : plans) {
            halo = max(halo, plan->halo);
            ghost_widths = wider(ghost_widths, plan->ghost_widths);
            for (auto const& [field, buffers, written] : plan->fields)
                if (written && field->open_views > 0)
                    fail({"gradient: \"", field->name,
                          "\" would be written while an access to it is open; let that end first"});
        }
        Widening widening(*grid_, halo, ghost_widths);
        for (auto const& plan : plans)
            begin_run(*plan, join({"a gradient of ", count_, " steps from step ", grid_->step, " within ",
                                   options_.states, " states and ", options_.bytes, " bytes"}));
        widening.keep();
        history_.drop_stale_spares();
        set_budget();
        together(grid_->ranks, [&] {
            for (auto const& plan : plans)
                for (auto const& planned : plan->stages)
                    if (planned.stage->generator)
                        planned.stage->generator->prepare(*planned.stage);
        });
    }

    void set_budget() {
        std::uint64_t bytes = 0;
        for (auto const& [field, scalar] : carried_)
            bytes += static_cast<std::uint64_t>(field ? field->layout.size * field->element_bytes : 8);
        if (grid_->ranks)
            grid_->ranks->combine(&bytes, 1, Transport::Merge::max);
        cost.state_bytes = static_cast<Index>(bytes);
        if (options_.states < 1)
            fail({"gradient: a budget of ", options_.states, " states is too small; it must hold at least one"});
        if (options_.bytes < cost.state_bytes)
            fail({"gradient: a budget of ", options_.bytes, " bytes is too small for one state, which takes ",
                  cost.state_bytes});
        most_states_ = options_.bytes == overflow || bytes == 0
                           ? options_.states
                           : lesser(options_.states, options_.bytes / cost.state_bytes);
    }

    void advance(Index steps, bool is_first_time, bool records) {
        std::set<Action const*> const none;
        for (Index i = 0; i < steps; ++i, ++grid_->step)
            step_.advance(history_, is_first_time ? listening_ : none, records);
        cost.forward_steps += steps;
    }

    void reverse_with_all_states() {
        advance(count_, true, true);
        seed_from_misfit();
        for (Index step = 0; step < count_; ++step)
            step_.reverse(history_);
        cost.states = count_;
    }

    void reverse_with_checkpoints() {
        std::vector<Index> kept{0};
        history_.push(carried_);
        cost.states = 1;
        for (Index end = count_; end > 0; --end) {
            bool const is_first_time = end == count_;
            history_.restore();
            for (Index at = kept.back(); end - at > 1;) {
                Index const steps = steps_to_next_state(end - at, most_states_ - std::ssize(kept) + 1);
                advance(steps, is_first_time, false);
                at += steps;
                if (end - at > 1) {
                    history_.push(carried_);
                    kept.push_back(at);
                    cost.states = greater(cost.states, std::ssize(kept));
                }
            }
            if (is_first_time) {
                advance(1, true, true);
                seed_from_misfit();
            } else {
                cost.forward_steps += step_.record(history_) ? 1 : 0;
            }
            step_.reverse(history_);
            if (kept.back() == end - 1) {
                history_.pop();
                kept.pop_back();
            }
        }
    }

    /// Works out the misfit, and its derivatives with respect to the last state.
    void seed_from_misfit() {
        history_.push(finished_);
        finish_.advance(history_, listening_, true);
        misfit = 0;
        for (auto const& scalar : terms_.scalars) {
            misfit += read_scalar(*scalar);
            if (Quantity const total{.scalar = scalar}; context->is_active(total)) {
                auto const seed = context->derivative(total).scalar;
                write_scalar(*seed, read_scalar(*seed) + 1);
            }
        }
        std::map<Action const*, std::vector<double>> samples;
        for (auto const& term : terms_.traces) {
            auto const derivatives = compare(term);
            auto& sum = samples[&*term.receivers->action];
            sum.resize(derivatives.size());
            std::ranges::transform(sum, derivatives, sum.begin(), std::plus{});
        }
        for (auto const& [action, feeders] : context->feeders)
            for (auto const& feeder : feeders)
                feed(*feeder, samples[action]);
        finish_.reverse(history_);
        history_.restore();
        history_.pop();
    }

    /// Adds to the misfit, and returns the derivatives with respect to the samples.
    std::vector<double> compare(TraceTerm const& term) {
        auto const traces = recorded(*term.receivers);
        std::vector<double> derivatives(traces.size());
        if (term.function) {
            misfit += term.function->call(traces, derivatives);
            if (derivatives.size() != traces.size())
                fail({"gradient: the misfit's function left ", Index{std::ssize(derivatives)}, " derivatives for ",
                      Index{std::ssize(traces)}, " samples"});
            return derivatives;
        }
        for (std::size_t i = 0; i < traces.size(); ++i) {
            derivatives[i] = traces[i] - term.observed[i];
            misfit += 0.5 * derivatives[i] * derivatives[i];
        }
        return derivatives;
    }

    Kernels kernels_;
    Shared<GridState> grid_;
    Index count_;
    MisfitTerms terms_;
    suri::autodiff::Options options_;
    std::vector<Quantity> carried_; ///< These make up a state.
    std::vector<Quantity> changing_;
    std::vector<Quantity> finished_; ///< The misfit's stages write these.
    std::set<Action const*> listening_;
    Replay step_;
    Replay finish_;
    Replay collect_;
    History history_;
    Index most_states_ = overflow;
};

Shared<GradientState> make_gradient_state(BackendTable const& backend_table, Traceable const& step, Index count,
                                          MisfitTerms const& misfit, std::vector<Quantity> const& inputs,
                                          suri::autodiff::Options const& options) {
    return Shared<GradientState>(std::in_place, backend_table, step, count, misfit, inputs, options);
}

double evaluate_gradient(GradientState& state) {
    return state.run();
}

Shared<DifferentiationContext> context_of(GradientState const& state) {
    return state.context;
}

double misfit_of(GradientState const& state) {
    return state.misfit;
}

suri::autodiff::Cost cost_of(GradientState const& state) {
    return state.cost;
}

} // namespace suri::detail::autodiff
