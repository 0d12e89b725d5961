#pragma once

#include <graphml/chebyshev.hpp>
#include <graphml/classifiers/mbo.hpp>
#include <graphml/classifiers/mumford_shah.hpp>
#include <graphml/classifiers/poisson.hpp>
#include <graphml/classifiers/predict.hpp>
#include <graphml/classifiers/worth_labeling.hpp>
#include <graphml/column_origin.hpp>
#include <graphml/features.hpp>
#include <graphml/fit.hpp>
#include <graphml/knn_graph.hpp>
#include <graphml/learned_metric.hpp>
#include <graphml/model.hpp>
#include <graphml/nystrom.hpp>
#include <graphml/scoring.hpp>
#include <starling/error.hpp>
#include <starling/matrix.hpp>
