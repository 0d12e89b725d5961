#pragma once

// What the C++ blocks of the docs take for granted. They are compiled, but not linked.

#include <asyncopt/asyncopt.hpp>
#include <asyncopt/runtime.hpp>
#include <graphml/graphml.hpp>
#include <knn/knn.hpp>
#include <knn/runtime.hpp>

#include <array>
#include <iostream>
#include <vector>

namespace asyncopt = starling::asyncopt;
namespace graphml = starling::graphml;
namespace knn = starling::knn;

extern const asyncopt::functions::sphere cost;
extern const asyncopt::box space;
extern const asyncopt::options options;
extern const asyncopt::portfolio updater;
extern const asyncopt::worker_id worker;
extern const int ranks;
void use(const Eigen::VectorXd& x, double value);

extern const Eigen::MatrixXf points, queries, my_points, my_queries, features;
extern const Eigen::VectorXi labels, my_labels;
extern const Eigen::VectorXi truth;
extern const Eigen::VectorXd values;
extern const knn::kd_tree<float, 3> tree;
extern const float* const pointer;
extern const Eigen::Index rows;
