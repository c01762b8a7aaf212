// The sum of linear terms, folded at compile time into one formula for a row.
#pragma once

#include <tuple>
#include <type_traits>

#include "models/gyrokinetic/terms/term.hpp"

namespace alfven::gyrokinetic {

// Calls body(Physics<...>{}) with the choices of one species. GKV's schemes are only for vectors of
// doubles.
template <class V, class Body>
ALFVEN_INLINE void with_physics(const Tube& tube, int species, const Body& body) {
  const auto choose = [](bool value, const auto& next) {
    value ? next(std::true_type{}) : next(std::false_type{});
  };
  const auto count_fields = [&](const auto& next) {
    if (tube.compressible) return next(std::integral_constant<int, 3>{});
    choose(tube.electromagnetic,
           [&](auto with_a) { next(std::integral_constant<int, 1 + with_a>{}); });
  };
  count_fields([&](auto fields) {
    choose(tube.species[species].collision_frequency > 0, [&](auto collisional) {
      if (tube.scheme == Scheme::conservative) {
        body(Physics<fields, collisional, false, Scheme::conservative>{});
        return;
      }
      if constexpr (std::same_as<V, Pack>)
        choose(!tube.fixed_mu, [&](auto fixed_u) {
          choose(tube.scheme == Scheme::upwind, [&](auto upwind) {
            constexpr Scheme scheme = upwind ? Scheme::upwind : Scheme::centred;
            body(Physics<fields, collisional, fixed_u, scheme>{});
          });
        });
    });
  });
}

// Likewise, but without the terms of rotation where they would add zeros. Only the time step is
// worth those further copies of its code.
template <class V, class Body>
ALFVEN_INLINE void with_least_physics(const Tube& tube, int species, const Body& body) {
  with_physics<V>(tube, species, [&]<class P>(P physics) {
    P::rotating&& tube.rotates() ? body(physics) : body(typename P::AtRest{});
  });
}

// Stands in for the table over v of a term that has none.
template <class Term>
struct NoTable {
  explicit NoTable(const Tube& /*tube*/) {}
  std::array<double, 0> operator()(int /*v*/) const { return {}; }
};

template <class Term>
concept HasTable = requires { typename Term::InV; };
template <class Term>
struct TableOf : std::type_identity<NoTable<Term>> {};
template <HasTable Term>
struct TableOf<Term> : std::type_identity<typename Term::InV> {};

// The values of h that the terms may read at one point. `z(n)` is the value n places along z.
template <class T, class Z, class V, class Mu>
struct Values {
  ComplexOf<T> centre;
  Z z;
  V v;
  Mu mu;
};
template <class T, class Z, class V, class Mu>
Values(ComplexOf<T>, Z, V, Mu) -> Values<T, Z, V, Mu>;

// All terms on one plane.
template <class... Terms>
class Sum {
  template <class Term>
  using Table = typename TableOf<Term>::type;
  template <class Term>
  static constexpr int columns = std::tuple_size_v<std::invoke_result_t<Table<Term>, int>>;
  template <class Term>
  static constexpr int first_column = [] {
    int before = 0;
    (void)((!std::is_same_v<Term, Terms> && (before += columns<Terms>, true)) && ...);
    return before;
  }();

 public:
  static constexpr std::array names{Terms::name...};

  // The terms' tables over v.
  struct Tables : Table<Terms>... {
    explicit Tables(const Tube& tube) : Table<Terms>(tube)... {}
  };

  // All functions of v at one point of the grid, or a vector of them.
  template <class T>
  struct InV : Velocity<T> {
    std::array<T, (columns<Terms> + ...)> entries;
  };

  static InV<double> in_v(const Tube& tube, const Tables& tables, int place) {
    const double v = tube.speed(place), f = tube.maxwellian(place);
    InV<double> at{{v, v * v, f, v * f}, {}};
    (std::ranges::copy(static_cast<const Table<Terms>&>(tables)(place),
                       at.entries.begin() + first_column<Terms>),
     ...);
    return at;
  }

  Sum(const Tube& tube, Plane plane) : terms_(Terms(tube, plane)...) {}

  template <class Term>
  const Term& term() const {
    return std::get<Term>(terms_);
  }

  // Calls body(term) for each that is present.
  template <class P, class Body>
  ALFVEN_INLINE void for_each(const Body& body) const {
    const auto one = [&]<class Term>(const Term& term) ALFVEN_INLINE_LAMBDA {
      if constexpr (Term::template present<P>) body(term);
    };
    (one(term<Terms>()), ...);
  }

  // Returns dh_dt(mode, in_v, values), from the terms for which chosen(term) is true.
  template <class P, class V, class Chosen>
  ALFVEN_INLINE auto rows(const Neighbourhood<P, V>& here, const Chosen& chosen) const {
    Sources<P, V> sources;
    return [&](auto... formulas) ALFVEN_INLINE_LAMBDA {
      return [=]<class T>(Lane mode, const InV<T>& at, const auto& h) ALFVEN_INLINE_LAMBDA {
        Rate<P, T> rate{mode};
        rate.source = sources.at(mode, static_cast<const Velocity<T>&>(at));
        (formulas(at, rate), ...);
        ComplexOf<T> local = rate.growth * h.centre - rate.frequency * times_i(h.centre);
        // Separate sums, so that the processor has several chains of additions to work on.
        return rate.mu.added_to(rate.source, h.mu) +
               (rate.z.added_to(nothing<ComplexOf<T>>, h.z) + rate.v.added_to(local, h.v));
      };
    }(formula_of(term<Terms>(), here, sources, chosen)...);
  }

  // Calls body(term, its largest frequency) for each that is present.
  template <class P, class Body>
  void frequencies(const Tube& tube, const Tables& tables, const Extremes& extremes,
                   const Body& body) const {
    for_each<P>([&]<class Term>(const Term& term) {
      if constexpr (HasTable<Term>) {
        body(term, term.largest_frequency(tube, extremes, tables));
      } else {
        body(term, term.largest_frequency(tube, extremes));
      }
    });
  }

 private:
  template <class Term, class P, class V, class Chosen>
  ALFVEN_INLINE static auto formula_of(const Term& term, const Neighbourhood<P, V>& here,
                                       Sources<P, V>& sources, const Chosen& chosen) {
    using Wanted = decltype(chosen(term));
    if constexpr (Term::template present<P> && !std::same_as<Wanted, std::false_type>) {
      Sources<P, V> discarded;
      const Wanted wanted = chosen(term);
      return [wanted, formula = term.rows(here, wanted ? sources : discarded)]<class T>(
                 const InV<T>& at, Rate<P, T>& rate) ALFVEN_INLINE_LAMBDA {
        const Velocity<T>& velocity = at;
        if (!wanted) return;
        if constexpr (HasTable<Term>) {
          formula(velocity, rate, &at.entries[first_column<Term>]);
        } else {
          formula(velocity, rate);
        }
      };
    } else {
      return [](const auto& /*at*/, auto& /*rate*/) {};
    }
  }

  std::tuple<Terms...> terms_;
};

// Choices of terms for Sum::rows, which are known at compile time.
inline constexpr auto all_terms = [](const auto& /*term*/) { return std::true_type{}; };
template <Role Wanted>
inline constexpr auto terms_that_are =
    []<class Term>(const Term& /*term*/) { return std::bool_constant<Term::role == Wanted>{}; };

}  // namespace alfven::gyrokinetic
