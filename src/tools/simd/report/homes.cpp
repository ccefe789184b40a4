#include "homes.hpp"

#include "diagnosis.hpp"

namespace suri_simd {

Home home_of(Operation const& operation, Program const& program) {
    auto const& directions = operation.evidence.directions;
    // A library's short loop, as in a random number or the sum of a pack, is part of the user's loop around it.
    auto const is_librarys_own = [&](Loop const& loop, Direction const& seen) {
        return loop.place.is_in_library ||
               (loop.written.is_in_library && seen.executions > 0 && seen.iterations < short_trips * seen.executions);
    };
    Instruction const& instruction = *operation.instruction;
    Home home{instruction.function, nullptr, true, instruction.place.is_in_library};
    if (Id const own = program.blocks[instruction.block].loop; own != none) {
        Loop const& loop = program.loops[own];
        home = {loop.function, &loop, false, is_librarys_own(loop, directions[0])};
    } else if (directions[0].loop != none) {
        home.loop = &program.loops[directions[0].loop];
    }
    if (home.is_in_library)
        for (Direction const& direction : directions)
            if (direction.loop != none && !is_librarys_own(program.loops[direction.loop], direction))
                return {program.loops[direction.loop].function, &program.loops[direction.loop], false, true};
    return home;
}

} // namespace suri_simd
