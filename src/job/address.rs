//! Network addresses as people type them.

use std::net::Ipv6Addr;

use crate::{Error, Result};

/// `HOST:PORT` from what was given to `flag`: a host, a port or both. A port alone means loopback.
pub fn host_and_port(flag: &str, text: &str, usual_port: u16) -> Result<String> {
    let (host, port) = match text.rsplit_once(':') {
        _ if text.parse::<Ipv6Addr>().is_ok() => return Ok(format!("[{text}]:{usual_port}")),
        _ if text.bytes().all(|byte| byte.is_ascii_digit()) => ("", Some(text)),
        Some((host, port)) if !text.ends_with(']') => (host, Some(port)),
        _ => (text, None),
    };
    let is_ipv6 = host.strip_prefix('[').and_then(|host| host.strip_suffix(']')).map(str::parse::<Ipv6Addr>);
    let is_name = host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte));
    match port.map_or(Ok(usual_port), str::parse) {
        Ok(port) if host.is_empty() => Ok(format!("127.0.0.1:{port}")),
        Ok(port) if is_name || matches!(is_ipv6, Some(Ok(_))) => Ok(format!("{host}:{port}")),
        _ => Err(Error::invalid(format!("{flag} takes HOST or HOST:PORT, with a port up to 65535, not '{text}'"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn either_half_may_be_left_out() {
        let typed = ["node1", "node1:80", "80", ":80", "::", "[::1]", "[::1]:80", "0.0.0.0"];
        let meant =
            ["node1:7", "node1:80", "127.0.0.1:80", "127.0.0.1:80", "[::]:7", "[::1]:7", "[::1]:80", "0.0.0.0:7"];
        assert_eq!(typed.map(|text| host_and_port("--listen", text, 7).unwrap()), meant);
        for text in ["", "a b", "a:65536", "http://a:1", "a:", "[a]:1"] {
            assert!(host_and_port("--listen", text, 7).is_err(), "{text}");
        }
    }
}
