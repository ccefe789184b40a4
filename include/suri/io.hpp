// Checkpoints, output, input and the run loop. A program that uses them links suri::io.
#pragma once

#include <suri/io/arrays.hpp>
#include <suri/io/checkpoint.hpp>
#include <suri/io/config.hpp>
#include <suri/io/frames.hpp>
#include <suri/io/loop.hpp>
#include <suri/io/picture.hpp>
#include <suri/io/series.hpp>
#include <suri/stencil.hpp>
