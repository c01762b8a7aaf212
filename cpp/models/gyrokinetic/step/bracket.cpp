#include "models/gyrokinetic/step/bracket.hpp"

#include <algorithm>

#include "models/gyrokinetic/terms/flow_shear.hpp"

namespace alfven::gyrokinetic {

template <class V>
Bracket<V>::Bracket(const Tube& tube)
    : tube_(tube),
      fields_(tube.electromagnetic ? 2 : 1),
      x_(tube.x_points),
      y_(tube.y_points),
      reach_(y_.reach()) {}

// Two lines, then the transforms' own space.
template <class V>
auto Bracket<V>::scratch() const -> Value* {
  return thread_scratch<Value, Bracket>(Index{4} * std::max(x_.size(), y_.size()));
}

// Where the lowest kx of a row lies in the transform. The others follow, going round.
template <class V>
int Bracket<V>::first_x_mode(long moves) const {
  const int size = x_.size(), lowest = -(tube_.nkx / 2);
  if (moves == 0) return size + lowest;
  return static_cast<int>(((lowest - moves) % size + size) % size);
}

template <class V>
void Bracket<V>::to_x(const Value* row, Index spacing, int ky, Line to_plus, Line to_minus) const {
  const int size = x_.size(), nkx = tube_.nkx;
  Value *plus = scratch(), *minus = plus + size, *work = minus + size;
  const auto [moves, offset] = turn_of(tube_, tube_.all_ky[ky]);
  const V ky_value = tube_.all_ky[ky] - V{};
  const double* kx_values = tube_.kx_values.data();
  int i = 0, place = first_x_mode(moves);
  const auto put = [&](V plus_re, V plus_im, V minus_re, V minus_im) ALFVEN_INLINE_LAMBDA {
    store(plus[place], {plus_re, plus_im});
    store(minus[place == 0 ? 0 : size - place], {minus_re, minus_im});
    place = place + 1 == size ? 0 : place + 1;
  };
  // (d/dx + i d/dy) h at k, and at -k.
  for (; i < nkx; ++i, row += spacing) {
    prefetch(*row, nkx * spacing);  // the next ky
    const V kx = (kx_values[i] + offset) - V{};
    const V y_re = ky_value * row->re, y_im = ky_value * row->im, re = row->re, im = row->im;
    put(-y_re - kx * im, kx * re - y_im, y_re - kx * im, -y_im - kx * re);
  }
  for (; i < size; ++i) put(V{}, V{}, V{}, V{});

  const auto transform = [&](const Value* in, Line line) {
    x_.transform<1>([in](Index i) { return in[i]; },
                    [line](Index x, const Value& value) { store(line[x], value); }, work);
  };
  transform(plus, to_plus);
  if (ky > 0) transform(minus, to_minus);
}

template <class V>
auto Bracket<V>::columns(int count) const -> Value* {
  Value* first = thread_scratch<Value, Line>(count * column_spacing()) + reach_;
  for (Value* column = first; count-- > 0; column += column_spacing()) {
    for (Index ky = tube_.ky.total; ky < reach_; ++ky) store(column[ky], Value{});
    for (Index ky = tube_.ky.total; ky <= reach_; ++ky) store(column[-ky], Value{});
  }
  return first;
}

template <class V>
void Bracket<V>::potentials(const State<V>& state, const Group& group, int row, Value* out) const {
  const Index modes = tube_.modes(), first = Index{row} * tube_.nkx;
  const Potentials* fields = state.fields + tube_.stored_z(group.z) * modes + first;
  const double* j0 = &tube_.j0[tube_.stored(group.plane(0)) * modes + first];
  const double thermal_speed = tube_.species[group.species].thermal_speed;
  V holds_phi{}, holds_a{};
  std::array<Index, lanes_of<V>> plane_of{};
  for (int lane = 0; lane < group.count * fields_; ++lane) {
    plane_of[lane] = lane / fields_ * modes;
    set_lane(holds_phi, lane, lane % fields_ == 0 ? 1 : 0);
    set_lane(holds_a, lane, lane % fields_ == 1 ? thermal_speed : 0);
  }
  for (int kx = 0; kx < tube_.nkx; ++kx) {
    const auto by_lane = [&](const double* table) {
      return from_lanes<V>([&](int lane) { return table[plane_of[lane] + kx]; });
    };
    Value felt = by_lane(j0) * (holds_phi * fields[kx].phi + holds_a * fields[kx].a);
    if (tube_.compressible) {
      const double* w = &tube_.w[j0 - tube_.j0.data()];
      felt += (holds_phi * by_lane(w)) * state.b[fields + kx - state.fields];
    }
    store(out[kx], felt);
  }
}

template <class V>
double Bracket<V>::gradients(const Value* column, int planes, Gradient* out) const {
  const int size = y_.size();
  Value* line = scratch();
  y_.from_modes([column](Index ky) { return column[ky]; },
                [line](Index y, const Value& value) { line[y] = value; }, line + size);

  // The fastest particles have |v| = v_max, and add the A lane to the phi lane before it.
  const double a_weight = fields_ == 2 ? tube_.v_max : 0;
  const auto speed = [&](V slope) { return abs(slope) + a_weight * window<1>(abs(slope), V{}); };
  V x_speed{}, y_speed{};
  for (int y = 0; y < size; ++y) {
    x_speed = max(x_speed, speed(line[y].im));
    y_speed = max(y_speed, speed(line[y].re));
  }
  for (Lane lane{0}; lane.index < planes * fields_; ++lane.index) {
    for (int y = 0; y < size; ++y) {
      const Complex gradient = lane.own(line[y]);
      *out++ = {static_cast<ScalarOf<V>>(gradient.re), static_cast<ScalarOf<V>>(gradient.im)};
    }
  }
  const V cells = max(x_speed / tube_.dx, y_speed / tube_.dy);
  double fastest = 0;
  for (int lane = 0; lane < lanes_of<V>; lane += fields_)
    fastest = std::max<double>(fastest, cells[lane]);
  return fastest;
}

template <class V>
template <bool Electromagnetic>
void Bracket<V>::multiply_with(Value* pair, const Gradient* gradients, V v) const {
  const int size = y_.size();
  Value *product = scratch(), *work = product + 2 * size;
  // The first x goes into the real parts of `product`, the second into the imaginary ones.
  for (int x = 0; x < 2; ++x) {
    const Gradient *of_phi = gradients + x * gradients_per_x(), *of_a = of_phi + size;
    V* const part = reinterpret_cast<V*>(product) + x;
    const auto store = [=](Index y, const Value& of_h) {
      if constexpr (Electromagnetic) {
        part[2 * y] =
            (of_phi[y].y - v * of_a[y].y) * of_h.re - (of_phi[y].x - v * of_a[y].x) * of_h.im;
      } else {
        part[2 * y] = of_phi[y].y * of_h.re - of_phi[y].x * of_h.im;
      }
    };
    y_.from_modes([column = pair + x * column_spacing()](Index ky) { return column[ky]; }, store,
                  work);
  }
  y_.to_modes([product](Index y) { return product[y]; },
              [both = product + size / 2](Index ky, const Value& value) { store(both[ky], value); },
              work);
  const Value* both = product + size / 2;
  Value* second = pair + column_spacing();
  for (Index ky = 0, end = tube_.ky.total; ky < end; ++ky) {
    const Value plus = both[ky], minus = conj(both[-ky]);
    store(pair[ky], plus + minus);
    store(second[ky], times_i(minus - plus));
  }
}

template <class V>
void Bracket<V>::multiply(Value* pair, const Gradient* gradients, int plane, V v) const {
  gradients += Index{plane} * fields_ * y_.size();
  fields_ == 2 ? multiply_with<true>(pair, gradients, v) : multiply_with<false>(pair, gradients, v);
}

template <class V>
void Bracket<V>::to_kx(Line line, int ky, Value* row, Use use) const {
  const int size = x_.size(), half = tube_.nkx / 2;
  Value* spectrum = scratch();
  x_.transform<-1>([line](Index x) { return line[x]; },
                   [spectrum](Index i, const Value& value) { spectrum[i] = value; },
                   spectrum + size);
  if (ky == 0) {
    // Exactly Hermitian, which the linear terms then preserve.
    spectrum[0] = Value{};
    for (int i = 1; i <= half; ++i) spectrum[size - i] = conj(spectrum[i]);
  }
  const double norm = 0.5 / size / y_.size();  // `multiply` leaves a factor 2
  const Index packs = tube_.packs<V>();
  const long moves = turn_of(tube_, tube_.all_ky[ky]).moves;
  for (int i = 0, nkx = tube_.nkx, place = first_x_mode(moves); i < nkx; ++i, ++place) {
    const Value value = norm * spectrum[place < size ? place : place - size];
    use == Use::later ? stream(row[i * packs], value) : store(row[i * packs], value);
  }
}

template <class V>
auto Bracket<V>::own_gradients() const -> Gradient* {
  return thread_scratch<Gradient, Bracket>(x_.size() * gradients_per_x());
}

template <class V>
double Bracket<V>::prepare(const Value* potentials, int planes, Gradient* out) const {
  Value* const all = columns(x_.size());
  const Index spacing = column_spacing();
  for (int ky = 0; ky < tube_.ky.total; ++ky) {
    to_x(potentials + Index{ky} * tube_.nkx, 1, ky, {all + ky, spacing}, {all - ky, spacing});
  }
  double fastest = 0;
  for (int x = 0; x < x_.size(); ++x) {
    fastest = std::max(fastest, gradients(all + x * spacing, planes, out + x * gradients_per_x()));
  }
  return fastest;
}

template <class V>
double Bracket<V>::prepare(const State<V>& state, const Group& group) const {
  Value* rows = thread_scratch<Value, Group>(tube_.modes());
  for (int ky = 0; ky < tube_.ky.total; ++ky) potentials(state, group, ky, rows + ky * tube_.nkx);
  return prepare(rows, group.count, own_gradients());
}

template <class V>
void Bracket<V>::evaluate(const State<V>& state, const Group& group, int plane, Value* term,
                          Use use) const {
  const Index row = Index{tube_.nkx} * tube_.packs<V>();
  const Value* h = state.plane(group.plane(plane));
  for (int k = 0; k < tube_.packs<V>(); ++k) {
    evaluate([=](int ky) { return h + k + ky * row; }, own_gradients(), plane,
             state.velocities()[k].v, [=](int ky) { return term + k + ky * row; }, use,
             upcoming(state, group, plane, k));
  }
}

template class Bracket<Pack>;
template class Bracket<FloatPack>;

}  // namespace alfven::gyrokinetic
