// Sorts the ports that have a role into channels. Each valid opens one, which the ports named most like it then join.
#include <utility>

#include "tb/draft/guess.hpp"

namespace bitexact {
namespace {

using Kind = GuessedChannel::Kind;

constexpr std::string_view configuration_words = "cfg config csr ctrl";

// Each word of the channel's name counts for the port if it has that word too, and a little against it if not.
int likeness(const NameWords& name, const NameWords& channel) {
  int score = 0;
  for (const std::string& word : channel) score += std::ranges::count(name, word) > 0 ? 4 : -1;
  return score;
}

Kind kind_of(const GuessedPort& valid) {
  const NameWords words = words_in(valid.name);
  if (has_word(words, valid_words)) return Kind::stream;
  if (has_word(words, "start go")) return Kind::start;
  if (has_word(words, "clear clr")) return Kind::clear;
  return has_word(words, "done finished") ? Kind::done : Kind::stream;
}

class ChannelGuesser {
 public:
  explicit ChannelGuesser(Guess& guess) : guess_(guess), channels_(guess.channels) {}

  void guess() {
    for (GuessedPort& port : guess_.ports) {
      if (port.role != Role::valid) continue;
      port.channel = static_cast<int>(channels_.size());
      channels_.push_back({.is_input = port.is_input, .kind = kind_of(port), .stem = port.stem});
    }
    for (GuessedPort& port : guess_.ports) {
      if (port.is_data()) join_channel(port);
    }
    for (GuessedPort& port : guess_.ports) {
      const bool stands_alone = port.is_one_of(
          {Role::clock, Role::reset, Role::enable, Role::tie, Role::unread, Role::ignored, Role::memory});
      if (port.has_role() && !stands_alone) join_channel(port);
    }
    for (int channel = 0; channel < std::ssize(channels_); ++channel) drop_if_pointless(channel);
    order_inputs();
  }

 private:
  [[nodiscard]] bool has_role(int channel, Role role) const {
    return std::ranges::any_of(guess_.ports,
                               [&](const GuessedPort& port) { return port.channel == channel && port.role == role; });
  }

  [[nodiscard]] bool has_data(int channel) const {
    return std::ranges::any_of(guess_.ports,
                               [&](const GuessedPort& port) { return port.channel == channel && port.is_data(); });
  }

  [[nodiscard]] bool has_fields(int channel) const {
    return std::ranges::any_of(guess_.ports, [&](const GuessedPort& port) {
      return port.channel == channel &&
             !port.is_one_of({Role::valid, Role::ready, Role::first, Role::last, Role::index});
    });
  }

  // A setting is configuration if it says so, or lacks a prefix that the operands share with their valid.
  [[nodiscard]] bool is_configuration(const GuessedPort& port, int channel) const {
    if (!port.is_input ||
        port.is_one_of({Role::x, Role::w, Role::acc, Role::bias, Role::ready, Role::first, Role::last, Role::index}))
      return false;
    const bool says_so = has_word(port.stem, configuration_words);
    if (channel < 0 || port.role == Role::terms || (says_so && channels_[channel].kind != Kind::stream)) return says_so;
    const NameWords& stem = channels_[channel].stem;
    if (likeness(port.stem, stem) > 0) return false;
    return says_so || std::ranges::any_of(guess_.ports, [&](const GuessedPort& other) {
             return other.channel == channel && other.is_data() && likeness(other.stem, stem) > 0;
           });
  }

  // How well the port fits, if it may join at all. Data goes with a pulse only where no stream could take it.
  [[nodiscard]] std::optional<int> fit(const GuessedPort& port, int index) const {
    constexpr int pulse_handicap = 3;
    const GuessedChannel& channel = channels_[index];
    const bool is_ready = port.role == Role::ready;
    if (channel.is_input != (port.is_input != is_ready) || channel.kind == Kind::configuration) return std::nullopt;
    const int score = likeness(port.stem, channel.stem);
    const bool loads_weights = channel.is_input && has_word(channel.stem, "weight weights wgt coef coeff tap taps");
    const bool is_of_other_operand = (port.role == Role::x && has_word(channel.stem, w_words)) ||
                                     (port.role == Role::w && has_word(channel.stem, x_words));
    const bool is_foreign = score < 0 && (is_of_other_operand || (loads_weights && port.role != Role::w));
    if (channel.kind == Kind::clear || is_foreign) return std::nullopt;
    const bool is_pulse = channel.kind != Kind::stream && !is_ready;
    return 2 * score - (is_pulse ? pulse_handicap : 0) + (has_fields(index) && !port.is_data() ? 1 : 0);
  }

  void join_channel(GuessedPort& port) {
    if (port.channel >= 0 || port.memory >= 0) return;
    int best = -1;
    for (int i = 0; i < std::ssize(channels_); ++i) {
      if (fit(port, i) && (best < 0 || fit(port, i) > fit(port, best))) best = i;
    }
    const bool configuration = is_configuration(port, best);
    if (configuration) {
      const auto found = std::ranges::find(channels_, Kind::configuration, &GuessedChannel::kind);
      best = found == channels_.end() ? -1 : static_cast<int>(found - channels_.begin());
    }
    if (best < 0) {
      best = static_cast<int>(channels_.size());
      channels_.push_back({.is_input = port.is_input != (port.role == Role::ready),
                           .kind = configuration ? Kind::configuration : Kind::stream});
    }
    // A start/done design that says it is busy has no need of that: it is left alone until it is done.
    const bool says_busy = has_word(words_in(port.name), "busy");
    const bool is_needless = says_busy && (channels_[best].kind == Kind::start || has_plain_ready());
    if (has_role(best, port.role) || is_needless || (port.role == Role::index && !has_role(best, Role::valid))) {
      port.role = Role::ignored;
    } else {
      port.channel = best;
    }
  }

  [[nodiscard]] bool has_plain_ready() const {
    return std::ranges::any_of(guess_.ports, [](const GuessedPort& port) {
      return port.role == Role::ready && !port.is_input && !has_word(words_in(port.name), "busy");
    });
  }

  // Beside a bus only a stream with data counts. Elsewhere a handshake without data does only if it is a pulse, or the
  // one channel of its side.
  void drop_if_pointless(int channel) {
    const GuessedChannel& own = channels_[channel];
    const bool is_alone = std::ranges::count(channels_, own.is_input, &GuessedChannel::is_input) == 1;
    const bool is_kept = guess_.has_bus() ? has_role(channel, Role::valid) && has_data(channel)
                                          : has_fields(channel) || own.kind != Kind::stream || is_alone;
    for (GuessedPort& port : guess_.ports) {
      if (is_kept || port.channel != channel) continue;
      port.role = Role::ignored;
      port.channel = -1;
    }
  }

  [[nodiscard]] int channel_of(Role role) const {
    const GuessedPort* port = guess_.find(role);
    return port != nullptr ? port->channel : -1;
  }

  // A clear goes first, then a start, then weights that are loaded, then the other operands. A start that has a ready
  // may be taken only at the end.
  void order_inputs() {
    int previous = -1;
    for (const Kind kind : {Kind::clear, Kind::start}) {
      for (int i = 0; i < std::ssize(channels_); ++i) {
        if (channels_[i].kind == kind && has_role(i, Role::valid) && !has_role(i, Role::ready))
          channels_[i].after = std::exchange(previous, i);
      }
    }
    const int weights = channel_of(Role::w);
    const bool are_loaded = weights >= 0 && weights != channel_of(Role::x) && has_role(weights, Role::valid) &&
                            !has_role(weights, Role::ready) && channels_[weights].kind == Kind::stream;
    if (are_loaded) channels_[weights].after = std::exchange(previous, weights);
    for (int i = 0; i < std::ssize(channels_); ++i) {
      const bool has_operand = has_role(i, Role::x) || has_role(i, Role::w) || has_role(i, Role::acc);
      if (channels_[i].kind == Kind::stream && has_operand && i != previous) channels_[i].after = previous;
    }
  }

  Guess& guess_;
  std::vector<GuessedChannel>& channels_;
};

}  // namespace

void guess_channels(Guess& guess) { ChannelGuesser(guess).guess(); }

}  // namespace bitexact
