//! Which addresses belong to the public internet.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// IANA's special-purpose blocks, multicast and what is reserved, with the length of each prefix.
const SPECIAL_V4: [([u8; 4], u32); 15] = [
    ([0, 0, 0, 0], 8),
    ([10, 0, 0, 0], 8),
    ([100, 64, 0, 0], 10),
    ([127, 0, 0, 0], 8),
    // Azure's services for its own machines.
    ([168, 63, 129, 16], 32),
    ([169, 254, 0, 0], 16),
    ([172, 16, 0, 0], 12),
    ([192, 0, 0, 0], 24),
    ([192, 0, 2, 0], 24),
    ([192, 88, 99, 0], 24),
    ([192, 168, 0, 0], 16),
    ([198, 18, 0, 0], 15),
    ([198, 51, 100, 0], 24),
    ([203, 0, 113, 0], 24),
    ([224, 0, 0, 0], 3),
];

pub fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    !SPECIAL_V4.iter().any(|&(block, prefix)| (address.to_bits() ^ u32::from_be_bytes(block)).leading_zeros() >= prefix)
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // IPv4-mapped, and NAT64, by which a network without IPv4 reaches it.
        [0, 0, 0, 0, 0, 0xffff, _, _] | [0x64, 0xff9b, 0, 0, 0, 0, _, _] => {
            is_public_v4(Ipv4Addr::from_bits(address.to_bits() as u32))
        }
        // Teredo and other protocols, documentation, and the tunnels 6to4 and ISATAP.
        [0x2001, ..0x200 | 0xdb8, ..] | [0x3fff, ..0x1000, ..] | [0x2002, ..] | [.., 0 | 0x200, 0x5efe, _, _] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_all(addresses: &str, public: bool) {
        for address in addresses.split_whitespace() {
            assert_eq!(is_public(address.parse().unwrap()), public, "{address}");
        }
    }

    #[test]
    fn special_blocks_are_not_public_but_their_neighbours_are() {
        assert_all(
            "0.0.0.0 0.1.2.3 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.1 127.9.9.9 168.63.129.16 169.254.169.254
             172.16.0.0 172.31.255.255 192.0.0.192 192.0.2.1 192.168.1.1 198.19.0.1 203.0.113.9 224.0.0.1 255.255.255.255
             :: ::1 fe80::1 fec0::1 fc00::1 fd12::1 ff02::1 100::1 2001:db8::1 3fff::1",
            false,
        );
        assert_all(
            "9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 192.169.0.0 198.20.0.0
             223.255.255.255 2001:200::1 2a02::1",
            true,
        );
    }

    #[test]
    fn ipv4_inside_ipv6_hides_nothing() {
        assert_all(
            "::ffff:127.0.0.1 ::ffff:10.0.0.1 ::127.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::192.168.0.1 64:ff9b:1::10.0.0.1
             2002:7f00:1:: 2001:0:1:2:3:4:5:6 2a02::5efe:10.0.0.1",
            false,
        );
        assert_all("::ffff:11.0.0.1 64:ff9b::11.0.0.1", true);
    }
}
