#pragma once

// What surrounds a saved campaign's bytes: a signature, the format's version, a length and a checksum.

#include <atl/ext/save/archive.hpp>

#include <boost/crc.hpp>

#include <algorithm>
#include <istream>
#include <string>

namespace atl::detail {

inline constexpr std::string_view save_signature = "atl campaign", model_signature = "atl fitmodel";
inline constexpr std::uint32_t save_version = 1;

inline std::uint32_t checksum(std::string_view bytes) {
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

inline std::string sealed(std::string_view body, std::string_view kind = save_signature) {
  archive_writer out{std::string(kind)};
  out.put(save_version);
  out.put(body.size());
  out.put(checksum(body));
  return std::move(out.bytes.append(body));
}

// Reads in steps, so that a damaged length reserves no more memory than the stream holds.
inline std::string read_up_to(std::istream& in, std::size_t count) {
  std::string bytes;
  while (in && bytes.size() < count) {
    const std::size_t done = bytes.size();
    bytes.resize(done + std::min<std::size_t>(count - done, 1 << 20));
    in.read(&bytes[done], static_cast<std::streamsize>(bytes.size() - done));
    bytes.resize(done + static_cast<std::size_t>(in.gcount()));
  }
  return bytes;
}

inline std::string unsealed(std::istream& in, std::string_view kind = save_signature) {
  const std::string signature = read_up_to(in, kind.size());
  require(!signature.empty(), "it is empty or unreadable");
  require(kind.starts_with(signature),
          kind == save_signature ? "it is not a saved campaign" : "it is not a saved model");
  const std::string header = read_up_to(in, 16);
  require(header.size() == 16, "it is truncated");
  archive_reader fields(header);
  const auto version = fields.get<std::uint32_t>();
  if (version > save_version) {
    throw input_error("it has format " + std::to_string(version) + ", but this atl reads up to format " +
                      std::to_string(save_version) + ": use a newer atl");
  }
  const auto length = fields.get<std::size_t>();
  std::string body = read_up_to(in, length);
  if (body.size() < length) {
    throw input_error("it is truncated: " + std::to_string(length - body.size()) + " of " +
                      std::to_string(length) + " bytes are missing");
  }
  require(version > 0 && fields.get<std::uint32_t>() == checksum(body),
          "it was altered or damaged: the checksum does not match");
  return body;
}

}  // namespace atl::detail
