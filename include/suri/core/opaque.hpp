#pragma once

namespace suri::detail {

/// The base of a public handle whose state is for the library alone, which gets it from `state_of`.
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
    return handle.state_;
}

} // namespace suri::detail
