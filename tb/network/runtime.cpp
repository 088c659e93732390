// Our end of the messages that scripts/capture/carry.py describes.
#include "tb/network/runtime.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "tb/network/layer_file.hpp"
#include "tb/support/python.hpp"

namespace bitexact {
namespace {

struct Message {
  Value head;
  std::vector<Tensor> arrays;

  [[nodiscard]] const Tensor& array(const std::string& name) const { return arrays.at(std::stoul(name)); }
};

FinalOutput::Meaning meaning_of(const std::string& word) {
  using enum FinalOutput::Meaning;
  if (word == "choice") return choice;
  if (word == "ranking") return ranking;
  return word == "sorted" ? sorted : values;
}

class SocketPair {
 public:
  SocketPair() {
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends_.data()) != 0)
      throw InputError(fmt::format("cannot start the runtime: {}", std::strerror(errno)), "try a lower --jobs");
  }
  SocketPair(const SocketPair&) = delete;
  SocketPair& operator=(const SocketPair&) = delete;
  ~SocketPair() { close(ours()); }

  [[nodiscard]] int ours() const { return ends_[0]; }
  // To be closed once the child has it.
  [[nodiscard]] int theirs() const { return ends_[1]; }

 private:
  std::array<int, 2> ends_{};
};

// Becomes the script, with the socket as its standard input.
int execute(std::vector<std::string> words, int socket, int output) {
  dup2(socket, STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  execvp(arguments[0], arguments.data());
  fmt::print(stderr, "cannot run {}: {}\n", words[0], std::strerror(errno));
  return 1;
}

class PythonRuntime : public Runtime {
 public:
  PythonRuntime(fs::path model, const std::vector<std::string>& command)
      : model_(std::move(model)), child_([&](int pipe) { return execute(command, sockets_.theirs(), pipe); }) {
    close(sockets_.theirs());
    const Value manifest = receive().head;
    provenance_ = Provenance::from_manifest(manifest);
    layer_count_ = manifest.at("layers").integer(0, INT32_MAX);
  }

  [[nodiscard]] const Provenance& provenance() const override { return provenance_; }
  [[nodiscard]] std::size_t layer_count() const override { return layer_count_; }

  std::optional<Ending> carry(std::size_t input, Oracle oracle, const ComputeLayer& compute) override {
    send_frame(to_json(Value::table({{"input", input}, {"oracle", oracle == Oracle::needed}}), -1));
    Message message = receive();
    for (; message.head.find("layer") != nullptr; message = receive()) {
      const std::size_t index = message.head.at("index").integer(0, static_cast<std::int64_t>(layer_count_) - 1);
      const Layer layer =
          read_layer(message.head.at("layer"), std::bind_front(&Message::array, &message), shown(model_), index);
      const std::optional<Tensor> output = compute(index, layer, message.array(message.head.at("own").text()));
      if (!output) return std::nullopt;
      send_frame(output->bytes());
    }
    Ending ending{.run = message.head.at("run")};
    for (const Value& final : message.head.at("finals").items()) {
      ending.finals.push_back({.key = final.at("key").text(),
                               .carried = message.array(final.at("carried").text()),
                               .own = message.array(final.at("own").text()),
                               .meaning = meaning_of(final.at("meaning").text())});
    }
    return ending;
  }

 private:
  [[noreturn]] void report_end() {
    Finished finished;
    while (child_.read_into(finished.output)) {
    }
    finished.status = child_.wait();
    throw script_error(finished, runtime_crash(model_));
  }

  void send_frame(std::string_view content) {
    const std::uint64_t length = content.size();
    std::string frame(sizeof length, '\0');
    std::memcpy(frame.data(), &length, sizeof length);
    frame += content;
    for (std::size_t sent = 0; sent < frame.size();) {
      const ssize_t count = send(sockets_.ours(), &frame[sent], frame.size() - sent, MSG_NOSIGNAL);
      if (count < 0 && errno != EINTR) report_end();
      sent += std::max<ssize_t>(count, 0);
    }
  }

  std::string receive_bytes(std::size_t size) {
    std::string bytes(size, '\0');
    for (std::size_t received = 0; received < size;) {
      const ssize_t count = recv(sockets_.ours(), &bytes[received], size - received, 0);
      if (count == 0 || (count < 0 && errno != EINTR)) report_end();
      received += std::max<ssize_t>(count, 0);
    }
    return bytes;
  }

  std::string receive_frame() {
    std::uint64_t length = 0;
    std::memcpy(&length, receive_bytes(sizeof length).data(), sizeof length);
    if (length > most_array_bytes) {
      throw InputError({shown(model_)}, fmt::format("a tensor is over the limit of {} MiB", most_array_bytes >> 20),
                       "use a smaller input or batch");
    }
    return receive_bytes(length);
  }

  Message receive() {
    Message message{.head = parse_json(receive_frame(), "the runtime's message")};
    message.arrays.resize(message.head.at("arrays").integer(0, INT32_MAX));
    for (Tensor& array : message.arrays) array = Tensor::from_npy(receive_frame());
    return message;
  }

  const fs::path model_;
  const SocketPair sockets_;
  Child child_;
  Provenance provenance_;
  std::size_t layer_count_ = 0;
};

}  // namespace

std::unique_ptr<Runtime> start_runtime(const fs::path& model, const CaptureOptions& options) {
  return std::make_unique<PythonRuntime>(model, capture_command(model, options));
}

}  // namespace bitexact
