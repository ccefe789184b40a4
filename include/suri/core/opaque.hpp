#pragma once

namespace suri::detail {

/// A public handle derives from this to hide its state from users. The library reads the state with `state_of`.
template <class State>
class Opaque {
public:
    explicit Opaque(State const& state) : state_(state) {}

private:
    template <class S>
    friend S const& state_of(Opaque<S> const& handle);

    State state_;
};

template <class State>
State const& state_of(Opaque<State> const& handle) {
    if constexpr (requires { handle.state_.check_handle(); })
        handle.state_.check_handle();
    return handle.state_;
}

} // namespace suri::detail
