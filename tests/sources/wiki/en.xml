<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="en">
<page><title>Lighthouse</title><ns>0</ns><revision><timestamp>2026-02-03T10:00:00Z</timestamp>
<text><![CDATA[A '''lighthouse''' is a tower of [[granite]] with a lamp.<ref>A book about lamps.</ref>

== Range ==
=== At night ===
Its light is seen from 30 kilometres.

== See also ==
* [[Signal fire]]

== References ==
<references />]]></text></revision></page>
<page><title>Sea tower</title><ns>0</ns><revision><timestamp>2026-02-03T10:00:00Z</timestamp>
<text><![CDATA[#REDIRECT [[Lighthouse]]]]></text></revision></page>
<page><title>Granite</title><ns>0</ns><revision><timestamp>2026-02-03T10:00:00Z</timestamp>
<text><![CDATA[Granite is so hard that a tower of it can stand in the sea for centuries.]]></text></revision></page>
<page><title>Beacon</title><ns>0</ns><revision><timestamp>2026-02-03T10:00:00Z</timestamp>
<text><![CDATA[Beacon may mean several things. <disambiguation />]]></text></revision></page>
<page><title>Beacon Hill</title><ns>0</ns><revision><timestamp>2026-02-03T10:00:00Z</timestamp>
<text><![CDATA[Beacon Hill may mean several things. <disambiguation />]]></text></revision></page>
<page><title>Beacon Island</title><ns>0</ns><revision><timestamp>2026-02-03T10:00:00Z</timestamp>
<text><![CDATA[Beacon Island may mean several things. <disambiguation />]]></text></revision></page>
<page><title>Beacon Point</title><ns>0</ns><revision><timestamp>2026-02-03T10:00:00Z</timestamp>
<text><![CDATA[Beacon Point may mean several things. <disambiguation />]]></text></revision></page>
<page><title>Beacon Street</title><ns>0</ns><revision><timestamp>2026-02-03T10:00:00Z</timestamp>
<text><![CDATA[Beacon Street may mean several things. <disambiguation />]]></text></revision></page>
<page><title>Signal fire</title><ns>0</ns><revision><timestamp>2026-02-03T10:00:00Z</timestamp>
<text><![CDATA[A signal fire is a beacon on a hill.]]></text></revision></page>
</mediawiki>
