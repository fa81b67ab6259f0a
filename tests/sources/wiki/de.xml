<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="de">
<page><title>Große Brücke</title><ns>0</ns><revision><timestamp>2026-02-03T10:00:00Z</timestamp>
<text><![CDATA[Die '''Große Brücke''' führt seit 1907 über den Fluss.<ref>Ein Buch.</ref>

== Literatur ==
* Ein Buch über Brücken, 1999.

== Einzelnachweise ==
<references />]]></text></revision></page>
</mediawiki>
