#pragma once

#include <asyncopt/spaces/box.hpp>
#include <asyncopt/spaces/parameter.hpp>
#include <asyncopt/spaces/region.hpp>
#include <asyncopt/spaces/space.hpp>
