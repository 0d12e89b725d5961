#pragma once

#include <asyncopt/mutation/bit_flip.hpp>
#include <asyncopt/mutation/gaussian.hpp>
#include <asyncopt/mutation/mutation.hpp>
