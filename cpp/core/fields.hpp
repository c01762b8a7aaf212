// Makes a struct a set-up that Python builds by keywords; see `bind_setup` in python.hpp.
#pragma once

#include <tuple>

// Goes last in the struct, and lists its fields in any order. A list that leaves one out does not
// compile, and Python cannot build the struct without a value for each.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define ALFVEN_FIELDS(...)                                 \
  static constexpr const char* field_names = #__VA_ARGS__; \
  auto tied_fields() { return std::tie(__VA_ARGS__); }     \
  static void every_field_must_be_listed(auto& self) {     \
    [[maybe_unused]] auto& [__VA_ARGS__] = self;           \
  }
// NOLINTEND(bugprone-macro-parentheses)
