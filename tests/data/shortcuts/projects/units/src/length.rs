pub fn metres(kilo: u32) -> u32 {
    kilo * 1000
}

#[cfg(test)]
mod tests {
    #[test]
    fn metres_in_two() {
        assert_eq!(super::metres(2), 2000);
    }
}
