#pragma once

#include <asyncopt/topologies/binary_tree.hpp>
#include <asyncopt/topologies/complete.hpp>
#include <asyncopt/topologies/graph.hpp>
#include <asyncopt/topologies/hypercube.hpp>
#include <asyncopt/topologies/random_graph.hpp>
#include <asyncopt/topologies/ring.hpp>
#include <asyncopt/topologies/topology.hpp>
#include <asyncopt/topologies/torus.hpp>
#include <asyncopt/topologies/x_net.hpp>
