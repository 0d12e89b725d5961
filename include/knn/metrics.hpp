#pragma once

#include <knn/metrics/chebyshev.hpp>
#include <knn/metrics/cosine.hpp>
#include <knn/metrics/euclidean.hpp>
#include <knn/metrics/great_circle.hpp>
#include <knn/metrics/manhattan.hpp>
#include <knn/metrics/metric.hpp>
#include <knn/metrics/minkowski.hpp>
#include <knn/metrics/periodic_box.hpp>
