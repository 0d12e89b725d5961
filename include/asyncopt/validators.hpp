#pragma once

#include <asyncopt/validators/full_quorum.hpp>
#include <asyncopt/validators/optimistic.hpp>
#include <asyncopt/validators/pessimistic.hpp>
#include <asyncopt/validators/validator.hpp>
