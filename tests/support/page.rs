use scraper::{ElementRef, Html, Selector};

/// A built page, as an HTML parser reads it.
pub struct Page(Html);

impl Page {
    pub fn of(html: &str) -> Self {
        Self(Html::parse_document(html))
    }

    fn select(&self, selector: &str) -> Vec<ElementRef<'_>> {
        self.0.select(&Selector::parse(selector).unwrap()).collect()
    }

    pub fn texts(&self, selector: &str) -> Vec<String> {
        self.select(selector).iter().map(|element| element.text().collect()).collect()
    }

    #[track_caller]
    pub fn text(&self, selector: &str) -> String {
        self.texts(selector).into_iter().next().expect(selector)
    }

    pub fn attributes(&self, selector: &str, name: &str) -> Vec<String> {
        self.select(selector)
            .iter()
            .filter_map(|element| element.attr(name))
            .map(String::from)
            .collect()
    }

    /// One cell of each of a stage's rows: 1 is the label, 2 the actual value, 3 the expected.
    pub fn column(&self, stage: &str, cell: usize) -> Vec<String> {
        self.texts(&format!("[data-stage={stage}] [data-outcome] > td:nth-child({cell})"))
    }

    pub fn source(&self, stage: &str) -> String {
        self.text(&format!("[data-stage={stage}] .source pre"))
    }

    pub fn evidence(&self) -> Vec<String> {
        self.attributes("[data-stage]", "data-evidence")
    }
}
