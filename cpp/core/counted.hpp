// A number type that counts the operations done on it. A formula that is a template on its number
// type thus gives its own cost, for the roofline and for `alfven plan`.
#pragma once

#include <algorithm>
#include <cstdint>

namespace alfven {

// It has no value. It knows whether it varies from point to point, since a kernel's inner loop pays
// neither for operations on constants nor for adding to zero. A change of sign is free too.
class Counted {
 public:
  constexpr Counted() = default;                                     // zero
  constexpr Counted(double /*constant*/) : kind_(Kind::constant) {}  // NOLINT(*-explicit-*)
  static constexpr Counted varying() { return Counted(Kind::varying); }

  // The sums, products, quotients and comparisons that body() does.
  template <class Body>
  static int operations_in(const Body& body) {
    const int before = operations;
    body();
    return operations - before;
  }

  friend Counted operator+(Counted a, Counted b) {
    return a.kind_ == Kind::zero || b.kind_ == Kind::zero ? larger(a, b) : operation(a, b);
  }
  friend Counted operator*(Counted a, Counted b) {
    return a.kind_ == Kind::zero || b.kind_ == Kind::zero ? Counted() : operation(a, b);
  }
  friend constexpr Counted operator-(Counted a) { return a; }
  friend Counted operator-(Counted a, Counted b) { return a + b; }
  friend Counted operator/(Counted a, Counted b) { return a * b; }
  friend void operator+=(Counted& a, Counted b) { a = a + b; }
  friend void operator-=(Counted& a, Counted b) { a = a - b; }
  friend Counted min(Counted a, Counted b) { return operation(a, b); }
  friend Counted max(Counted a, Counted b) { return operation(a, b); }
  friend Counted abs(Counted a) { return operation(a, a); }
  friend Counted sqrt(Counted a) { return operation(a, a); }

 private:
  enum class Kind : std::uint8_t { zero, constant, varying };

  constexpr explicit Counted(Kind kind) : kind_(kind) {}
  static Counted larger(Counted a, Counted b) { return Counted(std::max(a.kind_, b.kind_)); }
  static Counted operation(Counted a, Counted b) {
    const Counted result = larger(a, b);
    if (result.kind_ == Kind::varying) ++operations;
    return result;
  }

  static inline thread_local int operations = 0;
  Kind kind_ = Kind::zero;
};

}  // namespace alfven
