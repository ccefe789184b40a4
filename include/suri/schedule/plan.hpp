// What the stages of a step need of each other, worked out from their plain data.
#pragma once

#include <suri/stencil/stage_state.hpp>

namespace suri::detail {

/// A step's stages, in order.
struct Stages {
    StageState const* const* first;
    int count;

    StageState const* const* begin() const { return first; }
    StageState const* const* end() const { return first + count; }
};

SURI_COLD inline void check_one_grid(Stages const& stages) {
    auto const& first = **stages.begin();
    for (auto const* stage : stages)
        if (stage->grid != first.grid)
            fail("make_step: stages \"", first.name, "\" and \"", stage->name,
                 "\" work on different grids; make one step for each grid");
}

/// One fill serves every stage, so it goes as deep as any of them reads.
SURI_COLD inline Vec<3> fill_depth(Stages const& stages, FieldState const& field) {
    Vec<3> depth;
    for (auto const* stage : stages)
        for (auto const& argument : stage->arguments)
            if (argument.field && &*argument.field == &field)
                depth = max(depth, argument.ghost_depth);
    return depth;
}

/// Whether the ghosts of `output` should be filled tile by tile, as stage `index` writes it.
SURI_COLD inline bool fills_as_written(Stages const& stages, int index, Argument const& output) {
    for (int later = 1; later <= stages.count; ++later) {
        bool needed = false;
        bool rewritten = false;
        for (auto const& argument : stages.first[(index + later) % stages.count]->arguments) {
            needed |= argument.field == output.field && argument.reads_ghosts;
            rewritten |= argument.field == output.field && argument.written;
        }
        if (needed)
            break;
        if (rewritten)
            return false;
    }
    // With one buffer, a tile would overwrite ghosts that another tile of this stage has yet to read.
    for (auto const& argument : stages.first[index]->arguments)
        if (argument.field == output.field && argument.reads_ghosts && !output.swaps)
            return false;
    return true;
}

/// The bytes that one step goes through.
SURI_COLD inline Index working_set(Stages const& stages) {
    Index bytes = 0;
    for (auto const* stage : stages) {
        for (auto const& argument : stage->arguments) {
            if (!argument.field)
                continue;
            Argument const* first_use = nullptr;
            for (auto const* other : stages)
                for (auto const& use : other->arguments)
                    if (first_use == nullptr && use.field == argument.field)
                        first_use = &use;
            Index const buffers = (first_use == &argument ? 1 : 0) + (argument.swaps ? 1 : 0);
            bytes += buffers * argument.field->layout.size * argument.field->element_bytes;
        }
    }
    return bytes;
}

} // namespace suri::detail
