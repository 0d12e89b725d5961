#pragma once

#include <knn/auto_index.hpp>
#include <knn/brute_force.hpp>
#include <knn/classify.hpp>
#include <knn/dynamic_index.hpp>
#include <knn/kd_tree.hpp>
#include <knn/regress.hpp>
#include <starling/error.hpp>
#include <starling/matrix.hpp>
