#pragma once

namespace starling::asyncopt {

/// How a space is searched, counted and shown. Specialise it for a space of your own; as it stands, updaters work on
/// the space's genomes themselves. Each group of members is optional. With `x` a genome and `code` a point of the
/// domain:
///
/// | Member                          | Meaning                                                                     |
/// |---------------------------------|-----------------------------------------------------------------------------|
/// | `coding(space)`, `domain()`     | what updaters search in its place. A `region` suits every built-in updater  |
/// | `encode(x)`, `decode(code, x)`  | between the two. `decode` writes `x`, and may move `code` to where `x` lies |
/// | `verbatim()`                    | true if every code is its own genome, so that `decode` is not needed        |
/// | static `needs_start(space)`     | an optional reason why; the domain is then `domain(x)` of the first start   |
/// | `nearest(x)`                    | the genome that stands for a suggested one                                  |
/// | static `count(space, budget)`   | a `std::optional<discrete_size>`, if equal points are worth remembering     |
/// | static `key(x)`, `nth(space, n)`| then: a genome as a `std::vector<double>`; and genome number `n`            |
/// | static `show(space, x, brief)`  | a genome for people, in the place of `space.write(x)`                       |
/// | static `columns(space)`         | if a genome is a vector of numbers: their names, for a journal's columns    |
template <class Space>
struct coding {};

/// The size of a space in which updaters often propose the same point again.
struct discrete_size {
    double points = 1;  ///< infinity if only some parameters are discrete
    double numbers = 1; ///< in a point's key
};

} // namespace starling::asyncopt
