// What a linear term is given, and what it adds to. Each file in terms/linear/ holds one term: a
// class that is named after the file, derives from Term, and has
//
//   name                      for messages, as in "electron streaming"
//   role                      its place in the entropy balance
//   a constructor             from the tube and a plane: tabulates what depends on (species, z, mu)
//   rows(here, sources)       for a vector of modes: adds the fields' part to `sources`, and
//   returns
//                             the formula for the part of h, a template on the number type. That
//                             runs on each mode's row, and takes its factors by `rate.own`
//   largest_frequency(...)    a bound on its eigenvalues on the plane, for the step limit
//
// A term that needs a table over v declares it as a class InV. Its formula then gets the table's
// entries as a last argument, and largest_frequency the table itself.
//
// The solver stores h. With the Maxwellian's factor F(v) = exp(-v^2 / 2), the perturbed
// distribution is f = h - v F a and its non-adiabatic part is g = f + F p. As a and p do not depend
// on v, a term that acts on f or g is a stencil on h plus a known function of v.
#pragma once

#include <cstdint>

#include "models/gyrokinetic/setup.hpp"
#include "models/gyrokinetic/terms/differences.hpp"

namespace alfven::gyrokinetic {

// The choices that are fixed at compile time, so that the terms which a case lacks cost nothing.
// The fields are phi, A and the parallel magnetic perturbation B, or the first one or two.
// Only the conservative scheme has rotation.
template <int Fields, bool Collisional, bool FixedU, Scheme Differences,
          bool Rotating = Differences == Scheme::conservative>
struct Physics {
  static constexpr bool electromagnetic = Fields > 1, compressible = Fields > 2;
  static constexpr bool collisional = Collisional, rotating = Rotating;
  static constexpr bool fixed_u = FixedU, upwind = Differences == Scheme::upwind;
  static constexpr bool conservative = Differences == Scheme::conservative;
  static constexpr int z_reach = upwind ? 3 : 2, mu_reach = Collisional || FixedU ? 2 : 0;
  using AtRest = Physics<Fields, Collisional, FixedU, Differences, false>;
};

// Where the entropy balance books a term's change of the free energy.
enum class Role : std::uint8_t {
  hamiltonian,  // nowhere: such terms together keep it, so any change is the balance's residual
  drive,        // taken from the equilibrium's gradients
  collisional,
  numerical,
};

// Runge-Kutta is stable while the step times a frequency is below this, for any mixture of
// oscillation and damping.
inline constexpr double stability_bound = 2.6;

// The defaults of a term.
struct Term {
  template <class P>
  static constexpr bool present = true;
  // The adaptive step times the term's largest frequency, at a Courant number of 1.
  static constexpr double step_times_frequency = stability_bound;
};

// The fields that the particles of a plane feel.
template <class V>
struct Felt {
  ComplexOf<V> psi;  // J0 phi + W B
  ComplexOf<V> a;    // E v_s J0 A / F(v), where E is the Maxwellian times e_s / T_s
};

// A plane at the same z, and so with the same fields.
template <class V>
struct InMu {
  V j0, w;
  double response;  // E / F(v)
};

// Consecutive kx of one ky and plane, a lane for each, with their neighbours along z and mu. The
// boundary conditions are already in them.
template <class P, class V>
struct Neighbourhood {
  const Tube& tube;
  Plane plane;
  Index mode = 0;  // of the first lane
  int count = 0;   // of the lanes in use
  double ky = 0;
  V kx{}, k_perp_squared{};
  bool has_end = false;
  V end{};  // -1 or 1 where the conservative scheme's field line begins or ends, and otherwise 0
  Around<Felt<V>, P::z_reach> z{};
  Around<InMu<V>, P::mu_reach> mu{};
  double response = 0;             // E / F(v)
  ComplexOf<V> phi{}, v_a{}, b{};  // phi, v_s A and B
  ComplexOf<V> p{};                // E psi / F(v)

  // The a that is n levels along z; 0 in an electrostatic run.
  ALFVEN_INLINE ComplexOf<V> a(int n = 0) const {
    return P::electromagnetic ? z(n).a : ComplexOf<V>{};
  }
};

// One of a neighbourhood's modes.
struct Lane {
  int index;

  // Its own value of a factor.
  ALFVEN_INLINE static double own(double for_all) { return for_all; }
  template <SimdVector V>
  ALFVEN_INLINE double own(const V& by_mode) const {
    return reinterpret_cast<const ScalarOf<V>*>(&by_mode)[index];
  }
  template <SimdVector V>
  ALFVEN_INLINE Complex own(const ComplexOf<V>& by_mode) const {
    return {own(by_mode.re), own(by_mode.im)};
  }
};

// One point of the grid in v, or a vector of them.
template <class T>
struct Velocity {
  T v, v_squared;
  T f, v_f;  // F and v F; zero beyond v_max
};

// The extreme wavenumbers in a row of ky, on one level of z.
struct Extremes {
  double kx, ky, least_k_perp_squared, most_k_perp_squared;
  bool ends_line;  // whether a field line of this ky ends on this level
};

// Negative zero, since adding it changes nothing and so compiles to nothing.
template <class T>
inline constexpr T nothing = -T{};
template <class T>
inline constexpr ComplexOf<T> nothing<ComplexOf<T>>{nothing<T>, nothing<T>};

// The fields' part of dh/dt on each row: F times a polynomial in v, which all terms share.
template <class P, class V>
class Sources {
 public:
  // dh/dt += v^Power F (of_p - v of_a).
  template <int Power>
  ALFVEN_INLINE void add(ComplexOf<V> of_p, ComplexOf<V> of_a = nothing<ComplexOf<V>>) {
    static_assert(Power <= 2, "raise the degree of the polynomial");
    powers_[Power] += of_p;
    if constexpr (P::electromagnetic) powers_[Power + 1] -= of_a;
  }

  template <class T>
  ALFVEN_INLINE ComplexOf<T> at(Lane mode, const Velocity<T>& at) const {
    const auto power = [&](int n) ALFVEN_INLINE_LAMBDA { return mode.own(powers_[n]); };
    const auto cubic = [&](auto top) ALFVEN_INLINE_LAMBDA {
      return power(0) + at.v * (power(1) + at.v * top);
    };
    return at.f * (P::electromagnetic ? cubic(power(2) + at.v * power(3)) : cubic(power(2)));
  }

 private:
  static constexpr ComplexOf<V> none = nothing<ComplexOf<V>>;
  std::array<ComplexOf<V>, 4> powers_{none, none, none, none};
};

// The weights of a point's neighbours along one axis.
template <class T, int Reach>
class Neighbours {
 public:
  // dh/dt += weight(n) h(n), summed over the neighbours n places away. The point itself is none.
  template <class Weight>
  ALFVEN_INLINE void add(const Weight& weight) {
    unrolled<2 * Reach>([&](int i) ALFVEN_INLINE_LAMBDA { weights_[i] += weight(offset(i)); });
    used_ = true;
  }

  template <class At>
  ALFVEN_INLINE ComplexOf<T> added_to(ComplexOf<T> total, const At& h) const {
    if (!used_) return total;
    unrolled<2 * Reach>([&](int i) ALFVEN_INLINE_LAMBDA { total += weights_[i] * h(offset(i)); });
    return total;
  }

 private:
  static constexpr int offset(int i) { return i < Reach ? i - Reach : i - Reach + 1; }

  std::array<T, 2 * Reach> weights_ = []<int... I>(std::integer_sequence<int, I...>) {
    return std::array<T, 2 * Reach>{((void)I, nothing<T>)...};
  }(std::make_integer_sequence<int, 2 * Reach>{});
  bool used_ = false;  // known at compile time, once the terms are inlined
};

// dh/dt at one point, as a row of a matrix. The terms add up their weights, so that each value of h
// is multiplied only once.
template <class P, class T>
struct Rate : Lane {
  T growth = nothing<T>, frequency = nothing<T>;  // dh/dt += (growth - i frequency) h
  Neighbours<T, P::z_reach> z{};
  Neighbours<T, 2> v{};
  Neighbours<T, P::mu_reach> mu{};
  ComplexOf<T> source = nothing<ComplexOf<T>>;  // any part of the fields that is no polynomial
};

}  // namespace alfven::gyrokinetic
