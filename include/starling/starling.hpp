#pragma once

#include <asyncopt/asyncopt.hpp>
#include <graphml/graphml.hpp>
#include <knn/knn.hpp>
#include <starling/error.hpp>
#include <starling/matrix.hpp>
#include <starling/random.hpp>
#include <starling/sink.hpp>
#include <starling/version.hpp>
