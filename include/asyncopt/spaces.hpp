#pragma once

#include <asyncopt/spaces/bit_string.hpp>
#include <asyncopt/spaces/bits.hpp>
#include <asyncopt/spaces/box.hpp>
#include <asyncopt/spaces/coding.hpp>
#include <asyncopt/spaces/parameter.hpp>
#include <asyncopt/spaces/region.hpp>
#include <asyncopt/spaces/space.hpp>
