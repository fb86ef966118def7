<si><r><t>well</t></r><r><t>_x0020_</t></r></si>
<sheetData><row r="2"><c r="A2" t="s"><v>0</v></c><c t="inlineStr"><is><t>yield</t></is></c></row>
<row><c r="A3" t="str"><f>B1</f><v>A01</v></c><c s="1"><v>0.85</v></c></row>
<row><c t="b"><v>1</v></c><c s="2" t="e"><v>#N/A</v></c></row></sheetData>
<mergeCells><mergeCell ref="A3:A4"/></mergeCells>
