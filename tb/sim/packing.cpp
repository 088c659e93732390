#include "tb/sim/packing.hpp"

#include <cstring>

#include "tb/check/reference.hpp"
#include "tb/dut/wrapper.hpp"
#include "tb/support/random.hpp"

namespace bitexact {
namespace {

static_assert(std::endian::native == std::endian::little, "Verilator's ports are read as bytes, lowest first");

template <class Slot>
struct SlotTraits {
  using Signed = std::make_signed_t<Slot>;
  using Modular = std::uint64_t;
};
template <>
struct SlotTraits<Uint128> {
  using Signed = Int128;
  using Modular = Uint128;
};

// Calls function<Slot>() with the unsigned integer of that many bytes. False if there is none.
template <class Function>
[[gnu::always_inline]] inline bool with_slot(std::size_t bytes, Function function) {
  switch (bytes) {
    case 1: function.template operator()<std::uint8_t>(); return true;
    case 2: function.template operator()<std::uint16_t>(); return true;
    case 4: function.template operator()<std::uint32_t>(); return true;
    case 8: function.template operator()<std::uint64_t>(); return true;
    case 16: function.template operator()<Uint128>(); return true;
    default: return false;
  }
}

template <class T>
[[gnu::always_inline]] inline void encode_in(const Field& field, const T* __restrict values, std::size_t count,
                                             unsigned char* __restrict bytes) {
  const std::size_t size = slot_bytes(field.width);
  if constexpr (!std::is_same_v<T, Wide>) {
    const bool done = with_slot(
        size, [&]<class Slot>() __attribute__((always_inline)) {
          using Modular = typename SlotTraits<Slot>::Modular;
          const auto each = [&](auto carried) __attribute__((always_inline)) {
            for (std::size_t i = 0; i < count; ++i) {
              const auto slot = static_cast<Slot>(carried(values[i]));
              std::memcpy(bytes + i * sizeof slot, &slot, sizeof slot);
            }
          };
          if (!field.codes.empty()) {
            std::array<Int128, rounding_names.size()> codes{};
            for (const auto& [choice, code] : field.codes)
              codes.at(choice) = static_cast<Int128>(field.carried(choice));
            each([&](T value) { return codes[static_cast<std::size_t>(value)]; });
          } else if (field.mapped()) {
            const auto scale = static_cast<Modular>(static_cast<Int128>(field.scale));
            const auto offset = static_cast<Modular>(static_cast<Int128>(field.offset));
            each([&](T value) { return scale * static_cast<Modular>(value) + offset; });
          } else {
            each([](T value) { return value; });
          }
        });
    if (done) return;
  }
  for (std::size_t i = 0; i < count; ++i) store(field.carried(values[i]), bytes + i * size, size);
}

template <class T>
[[gnu::always_inline]] inline void decode_in(const Field& field, const unsigned char* __restrict bytes,
                                             std::size_t count, T* __restrict values) {
  if constexpr (!std::is_same_v<T, Wide>) {
    const bool done =
        !field.mapped() &&
        with_slot(
            slot_bytes(field.width), [&]<class Slot>() __attribute__((always_inline)) {
              // Verilator does not extend a sign, and the wrapper leaves a slot's spare bits as they powered up.
              const auto sign = static_cast<Slot>(Slot{1} << (field.width - 1));
              const auto mask = static_cast<Slot>(sign | (sign - 1));
              const auto each = [&](auto value) __attribute__((always_inline)) {
                for (std::size_t i = 0; i < count; ++i) {
                  Slot slot;
                  std::memcpy(&slot, bytes + i * sizeof slot, sizeof slot);
                  values[i] = static_cast<T>(value(static_cast<Slot>(slot & mask)));
                }
              };
              if (field.is_signed) {
                each([=](Slot bits) { return static_cast<typename SlotTraits<Slot>::Signed>((bits ^ sign) - sign); });
              } else {
                each([](Slot bits) { return bits; });
              }
            });
    if (done) return;
  }
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<T>(lane_value(field, bytes, i));
}

BITEXACT_VECTORISED void encode(const Field& field, const std::int32_t* values, std::size_t count,
                                unsigned char* bytes) {
  encode_in(field, values, count, bytes);
}
BITEXACT_VECTORISED void encode(const Field& field, const std::int64_t* values, std::size_t count,
                                unsigned char* bytes) {
  encode_in(field, values, count, bytes);
}
template <class T>
void encode(const Field& field, const T* values, std::size_t count, unsigned char* bytes) {
  encode_in(field, values, count, bytes);
}

BITEXACT_VECTORISED void decode(const Field& field, const unsigned char* bytes, std::size_t count,
                                std::int64_t* values) {
  decode_in(field, bytes, count, values);
}
template <class T>
void decode(const Field& field, const unsigned char* bytes, std::size_t count, T* values) {
  decode_in(field, bytes, count, values);
}

template <class T>
void encode_all(const Field& field, const std::vector<T>& values, Bytes& beats) {
  beats.resize(values.size() * slot_bytes(field.width));
  encode(field, values.data(), values.size(), beats.data());
}

// Stands for bits that no value is carried as, and is beyond every value that the lane can stand for.
Wide no_value(const Field& field) { return power_of_two(field.width) + magnitude(field.offset) + 1; }

}  // namespace

Host host_for(const Design& design) {
  const bool has_keys = design.contract.has_keys();
  Host host = has_keys ? host_for(design.contract) : host_for(*design.contract.formula);
  for (const Result result : design.binding.results()) {
    const Field* field = design.binding.find(result);
    const Range shown =
        field->mapped() ? Range{-no_value(*field), no_value(*field)} : Format{field->width, field->is_signed}.range();
    host = std::max(host, has_keys && result == Result::raw ? host_for(design.contract, shown)
                                                            : host_for_bits(shown.signed_bits()));
  }
  return host;
}

Wide carried_value(const Field& field, const unsigned char* beat, std::size_t lane) {
  const std::size_t size = slot_bytes(field.width);
  const std::size_t word_size = std::min<std::size_t>(size, 8);
  Wide bits;
  for (std::size_t end = size; end > 0; end -= word_size) {
    std::uint64_t word = 0;
    std::memcpy(&word, beat + lane * size + end - word_size, word_size);
    bits = (bits << 64) + word;
  }
  return Format{field.width, field.is_signed}.wrap(bits);
}

Wide lane_value(const Field& field, const unsigned char* beat, std::size_t lane) {
  const Wide scaled = carried_value(field, beat, lane) - field.offset;
  return scaled % field.scale == 0 ? scaled / field.scale : no_value(field);
}

void store(const Wide& value, unsigned char* bytes, std::size_t size) {
  for (std::size_t at = 0; at < size; at += 8) {
    const auto word = static_cast<std::uint64_t>(at == 0 ? value : value >> static_cast<int>(8 * at));
    std::memcpy(bytes + at, &word, std::min<std::size_t>(8, size - at));
  }
}

Packer::Packer(const Contract& contract, const Channel& channel, const Field& field, bool is_input)
    : contract_(contract), channel_(channel), field_(field), is_input_(is_input) {
  // Padding shows in one of two neighbouring lengths, if in any.
  const int fewest = static_cast<int>(contract.terms().min);
  for (const int terms : {fewest, std::min(fewest + 1, contract.max_terms())}) {
    in_order_ &= positions(terms).size() == values_per_case(terms);
    for (std::size_t i = 0; i < positions_.size(); ++i) in_order_ &= std::cmp_equal(positions_[i], i);
  }
}

std::size_t Packer::values_per_case(int terms) const {
  std::size_t count = 1;
  for (const Axis axis : {Axis::row, Axis::col, Axis::k})
    count *= field_.has_axis[static_cast<int>(axis)] ? extent(contract_, axis, terms) : 1;
  return count;
}

int Packer::position(const std::array<int, 3>& at, int terms) const {
  int index = 0;
  for (const Axis axis : {Axis::k, Axis::row, Axis::col}) {
    const int slot = static_cast<int>(axis);
    const int length = extent(contract_, axis, terms);
    if (!field_.has_axis[slot]) continue;
    if (at[slot] >= length) return -1 - std::min(at[static_cast<int>(Axis::col)], contract_.cols - 1);
    index = index * length + at[slot];
  }
  return index;
}

// A lane's number has one digit for each axis of the lanes, and a beat's number one for each axis of time, the last
// axis lowest. Together they give a value's row, column and term.
const std::vector<int>& Packer::positions(int terms) {
  if (positions_for_ == terms) return positions_;
  positions_for_ = terms;
  positions_.clear();
  std::vector<std::array<int, 3>> lanes(field_.lanes.size());
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    int rest = static_cast<int>(lane);
    for (auto axis = field_.lane_axes.rbegin(); axis != field_.lane_axes.rend(); ++axis) {
      const int digit = rest % axis->count;
      lanes[lane][static_cast<int>(axis->axis)] = axis->reversed ? axis->count - 1 - digit : digit;
      rest /= axis->count;
    }
  }
  const std::size_t beats = is_input_ && !moves(field_) ? 1 : beats_per_case(contract_, channel_, terms);
  for (std::size_t beat = 0; beat < beats; ++beat) {
    std::array<int, 3> start{};
    int rest = static_cast<int>(beat);
    for (auto time = channel_.time.rbegin(); time != channel_.time.rend(); ++time) {
      const int slot = static_cast<int>(time->axis);
      const int steps = (extent(contract_, time->axis, terms) + time->step - 1) / time->step;
      const int digit = rest % steps;
      if (field_.in_time[slot]) start[slot] = (field_.reversed_in_time[slot] ? steps - 1 - digit : digit) * time->step;
      rest /= steps;
    }
    for (const auto& lane : lanes)
      positions_.push_back(position({start[0] + lane[0], start[1] + lane[1], start[2] + lane[2]}, terms));
  }
  return positions_;
}

void Packer::pack(const Batch& batch, Bytes& beats) {
  if (contract_.is_operand(field_.input)) return pack_operands(batch, beats);
  const std::size_t stride = batch.stride(field_.input);
  pack_column(batch.values[field_.input], stride == 0 && !moves(field_) ? 1 : batch.size(), stride, &batch, beats);
}

void Packer::pack(const Column& values, Bytes& beats) {
  pack_column(values, values.size() / values_per_case(1), values_per_case(1), nullptr, beats);
}

void Packer::pack_column(const Column& values, std::size_t cases, std::size_t stride, const Batch* batch,
                         Bytes& beats) {
  with_host(values.host(), [&]<class T>() {
    if (in_order_ && stride != 0) return encode_all(field_, values.as<T>(), beats);
    std::vector<T> gathered;
    for (std::size_t index = 0; index < cases; ++index) {
      for (const int at : positions(batch != nullptr ? batch->terms(index) : 1)) {
        gathered.push_back(values.as<T>()[stride == 0 ? 0 : index * stride + std::max(at, 0)]);
      }
    }
    encode_all(field_, gathered, beats);
  });
}

void Packer::pack_operands(const Batch& batch, Bytes& beats) {
  const std::vector<std::int32_t>& stored = batch.operands(field_.input);
  const std::int64_t mask = batch.operand_mask(field_.input);
  if (in_order_ && (mask == -1 || field_.width <= 32 || contract_.domains[field_.input].format.bits < 32))
    return encode_all(field_, stored, beats);
  const std::size_t lanes = contract_.width(contract_.axes(field_.input));
  const auto min = static_cast<std::int64_t>(contract_.domains[field_.input].range.min);
  const auto max = static_cast<std::int64_t>(contract_.domains[field_.input].range.max);
  operands_.clear();
  padded_with_junk_ = false;
  with_host(batch.host(), [&]<class T>() {
    const KeyView<T> zero = batch.view<T>(contract_.padding_of(field_.input));
    for (std::size_t index = 0; index < batch.size(); ++index) {
      const std::int32_t* values = &stored[batch.first_term[index] * lanes];
      // Junk follows from the case alone, so that a case fails in any company as it did in its batch.
      Random junk(values[0], field_.input + contract_.domains.size() * batch.terms(index));
      const auto padding = [&](int col) {
        const auto zero_point = static_cast<std::int64_t>(zero(index, col));
        if (channel_.pad == Pad::zero) return zero_point;
        padded_with_junk_ = true;
        const std::int64_t value = junk.between(min, max);
        if (value != zero_point) return value;
        return value == max ? min : max;  // The zero point would be no junk.
      };
      for (const int at : positions(batch.terms(index)))
        operands_.push_back(at >= 0 ? values[at] & mask : padding(-1 - at));
    }
  });
  encode_all(field_, operands_, beats);
}

void Packer::pack_zeros(const Batch& batch, Bytes& beats) {
  const std::size_t lanes = field_.lanes.size();
  std::vector<int> columns = positions(contract_.max_terms());
  columns.resize(lanes);
  const bool has_columns = contract_.axes(field_.input).col;
  for (int& at : columns) {
    if (at < 0) {
      at = -1 - at;
    } else {
      at = has_columns ? at % contract_.cols : 0;
    }
  }
  operands_.clear();
  with_host(batch.host(), [&]<class T>() {
    const KeyView<T> zero = batch.view<T>(contract_.padding_of(field_.input));
    for (std::size_t index = 0; index < batch.size(); ++index) {
      for (const int col : columns) operands_.push_back(static_cast<std::int64_t>(zero(index, col)));
    }
  });
  encode_all(field_, operands_, beats);
}

std::optional<std::size_t> Packer::unpack(std::span<const unsigned char> beats, std::size_t cases, Column& values) {
  const std::size_t lanes = values_per_case(1);
  const std::size_t carried = positions(1).size();
  values.resize(cases * lanes);
  if (scratch_.host() != values.host()) scratch_ = Column(values.host());
  return with_host(values.host(), [&]<class T>() -> std::optional<std::size_t> {
    if (in_order_) {
      decode(field_, beats.data(), cases * lanes, values.as<T>().data());
      return std::nullopt;
    }
    scratch_.resize(cases * carried);
    decode(field_, beats.data(), cases * carried, scratch_.as<T>().data());
    for (std::size_t index = 0; index < cases; ++index) {
      const T* from = &scratch_.as<T>()[index * carried];
      T* to = &values.as<T>()[index * lanes];
      for (std::size_t i = 0; i < carried; ++i) {
        if (positions_[i] >= 0) to[positions_[i]] = from[i];
      }
      for (std::size_t i = 0; i < carried && carried > lanes; ++i) {
        if (positions_[i] >= 0 && to[positions_[i]] != from[i]) return index;
      }
    }
    return std::nullopt;
  });
}

}  // namespace bitexact
