pub fn grams(kilo: u32) -> u32 {
    kilos * 1000
}

#[cfg(test)]
mod tests {
    #[test]
    fn grams_in_two() {
        assert_eq!(super::grams(2), 2000);
    }
}
