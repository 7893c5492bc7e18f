fn main() {
    // The theme is embedded by folder, and cargo would miss a file that is added to one.
    println!("cargo::rerun-if-changed=templates");
    println!("cargo::rerun-if-changed=static");
}
