#include "shared_failure.hpp"

namespace suri::detail {

std::exception_ptr failure_on_any_rank(Shared<Transport> const& ranks, std::function<void()> const& work) {
    std::exception_ptr failure;
    bool is_consequence = false;
    bool is_user_exception = false;
    try {
        work();
    } catch (std::exception const& error) {
        failure = std::current_exception();
        is_consequence = dynamic_cast<CommonError const*>(&error) != nullptr;
        is_user_exception = dynamic_cast<Error const*>(&error) == nullptr;
    }
    if (!ranks)
        return failure;

    // Ranks that have not failed may be in a later collective call of `work`. That call disagrees with this one, which
    // throws on all ranks and so brings them here too.
    for (bool have_met = false; !have_met;) {
        try {
            if (agree(*ranks, "the end of a run loop's output", failure ? 1 : 0) && !failure)
                return {};
            have_met = true;
        } catch (CommonError const&) {
            is_consequence |= !failure;
            failure = failure ? failure : std::current_exception();
        }
    }
    try {
        for (bool const consequences : {false, true})
            on_all(ranks, [&] {
                if (failure && is_consequence == consequences)
                    std::rethrow_exception(failure);
            });
    } catch (CommonError const&) {
        return is_user_exception ? failure : std::current_exception();
    }
    return failure;
}

} // namespace suri::detail
