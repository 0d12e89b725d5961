#pragma once

#include <asyncopt/functions/ackley.hpp>
#include <asyncopt/functions/graph_partition.hpp>
#include <asyncopt/functions/griewank.hpp>
#include <asyncopt/functions/rastrigin.hpp>
#include <asyncopt/functions/rosenbrock.hpp>
#include <asyncopt/functions/sphere.hpp>
#include <asyncopt/functions/test_function.hpp>
