#include <tests/support/point_files.hpp>

#include <cstdint>

TEST_CASE("a CSV gives the same result however it was saved") {
    for (const std::string text : {"0,0\n3,4\n3,6\n", "x,y\n0,0\n3,4\n3,6", "\uFEFF0,0\r\n3,4\r\n3,6\r\n",
                                   "x,y\r0,0\r3,4\r3,6\r", "x\ty\n0\t0\n3\t4\n3\t6\n", "x (m, east);y\n0;0\n3;4\n3;6\n",
                                   "# x y\n0  0\n 3 4 \n3.0e0 +6\n", "\n,\nx,y\n\n0,0\n,\n3,4\n  \n3,6\n\n",
                                   "\"x\",\"y;\nz\"\n\"0\",0\n3, 4\n3 ,\"6\"\n", "x,y,\n0,0,\n3,4,\n3,6,\n"}) {
        CAPTURE(text);
        CHECK(search_in("p.csv", text).out == clean_result);
    }
    CHECK(search_in("p.csv", "400,410\n0,0\n3,4\n3,6\n", "--header").out == clean_result);
    CHECK(search_in("p.csv", ",X,name,y\n0,0,a,0\n1,3,b,4\n2,3,c,6\n", "--columns x,3").out == clean_result);
}

TEST_CASE("titles, metadata, units and footnotes are skipped") {
    for (const std::string text :
         {"Survey\nx,y\n0,0\n3,4\n3,6\n", "Survey,\n,\nx,y\n0,0\n3,4\n3,6\n", "Survey, June 2026\nx y\n0 0\n3 4\n3 6\n",
          "Survey \"North\" of 12\" logs\nx;y\n0;0\n3;4\n3;6\n",
          "Site,North\nRows,3\nYear,2026\nPlots,1\n\nx,y\n0,0\n3,4\n3,6\n", "Tree survey 2026\n\n0,0\n3,4\n3,6\n",
          "x,y\nm,[ft]\n0,0\n3,4\n3,6\n", "place,place\nx,y\n0,0\n3,4\n3,6\n", "sep=;\nx;y\n0;0\n3;4\n3;6\n",
          "\"sep=:\"\r\nx:y\r\n0:0\r\n3:4\r\n3:6\r\n", "Site,North\nAuthor,Ann\nheight,mass\n0,0\n3,4\n3,6\n",
          "x|y\n0|0\n3|4\n3|6\n", "0 0\n3\t4\n3 \t6\n", "x,y\n0,0\n#moved\n3,4\n3,6\n\nSource: a survey\n",
          ",at,at\n,x,y\nn,,\n0,0,0\n1,3,4\n2,3,6\n"}) {
        CAPTURE(text);
        CHECK(search_in("p.csv", text).out == clean_result);
    }
    CHECK(has(search_in("p.csv", "A\nB\nx,y\n0,0\n3,4\n").err, "lines 1 to 2 are skipped as a title"));
    CHECK(search_in("p.csv", "Survey,\n4,5\n0,0\n3,4\n3,6\n", "--header").out == clean_result);
    const support::shell tall("{ seq -f 'Remark %g, of many' 50000; cat p.csv; } | starling knn - -k 1",
                              {{"p.csv", "x;y\n0;0\n3;4\n3;6\n"}});
    CHECK(tall.out == clean_result);
}

TEST_CASE("a CSV that could be misread is refused with the cause") {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"x;y\n0.5;0\n3,5;4\n", "row 1 (line 3), column 'x': '3,5' is not a number; the column has both"},
        {"x\n19,47\n18,6\n", "add a first line that reads sep=;"},
        {"x,y\n0,5,1,5\n3,5,4,5\n", "decimal comma"},
        {"x,y\nn.d.,n.d.\n0,0\n3,4\n", "units below it"},
        {"a,b\n<0.1,<0.2\n0,0\n3,4\n", "'<0.1' is not a number"},
        {"id,a,b\nsome,other,words\n0.5,0,0\n1.5,3,4\n", "units below it"},
        {"x\nabout 3\n1\n2\n", "'about 3' is not a number"},
        {"#DIV/0!,1\n0,0\n3,4\n", "#DIV/0!"},
        {",x\n0.5,0\n1,4\n", "column 0 has no name"},
        {"x,y\n0.5,0,a\n3,4,b\n", "line 2 has 3 fields, but line 1 has 2"},
        {"x,name\n0,a\n1,b\n", "--columns"},
        {"x,y\n0,0\n3,4\n\n3,4,5\n", "line 5 has 3 fields, but line 1 has 2"},
        {"x,y\n0,0\n3,4\n5", "line 4 has 1 fields"},
        {"1,2\n3,4\nx,y,z\n1,2,3\n4,5,6\n", "line 3 has 3 fields"},
        {"t\n1700000000000000001\n1700000000000000002\n", "2^53"},
        {"x,y\n0,0\n\"3,4\n5,6\n", "line 3 has a stray or unclosed quote"},
        {std::string("x,y\n\0,1\n", 8), "line 2 has a zero byte"},
        {"x,y\n", "no points"},
        {"", "empty"}};
    for (const auto& [text, message] : cases) CHECK(search_in("p.csv", text).refused(1, message));
    CHECK(search_in("p.csv", "x,y\n0,0\n", "--columns z").refused(2, "no column 'z'; use 'x', 'y', or a number"));
}

TEST_CASE("decimal commas and thousands separators are read where the file settles them") {
    const auto distance = [](const std::string& text) {
        const std::string out = search_in("p.csv", text).out;
        return out.substr(out.rfind(',') + 1);
    };
    for (const std::string text :
         {"x;y\n0,5;1\n2;1\n", "0,5\t1\n2,0\t1\n", "0,5 1,0\n2,0 1,0\n", "x,y\n\"0,5\",1\n2,1\n", "x\n0,5\n2\n",
          "sep=;\nx\n0,5\n2,0\n", "x;y\n1.000,5;0\n1.002;0\n", "x;y\n1 000,5;0\n1\u202F002;0\n",
          "x,y\n\"1,000.5\",0\n\"1,002\",0\n", "x;y\n1,250;0,5\n2,750;0,5\n", "x;y\n1,250;7\n2,750;7\n",
          "x;y\n\u22121,5;0\n0;0\n", "x,y\n1.250,0\n2.750,0\n"}) {
        CAPTURE(text);
        CHECK(distance(text) == "1.5\n");
    }
    CHECK(distance("x,y\n\"1,001\",0.5\n999,0.5\n") == "2\n");
    CHECK(distance("x;y\n1.001;0,5\n999;0,5\n") == "2\n");
    for (const std::string text : {"x,y\n\"1,001\",0\n999,0\n", "x;y\n1.001;0\n999;0\n", "x;y\n1,001;0\n999;0\n",
                                   "x;y\n1,5;0\n2.125;0\n", "x;y\n1.001;0,5\n2.001;0,5\n"})
        CHECK(search_in("p.csv", text).refused(1, "a decimal mark or a thousands separator"));
    CHECK(distance("x;y\n1.2500;0\n2;0\n") == "0.75\n");
}

TEST_CASE("a row with a missing value keeps its number") {
    const std::string with_gap = "query,index,distance\n0,2,2\n2,3,0.5\n3,2,0.5\n";
    for (const std::string missing : {"", "\"\"", "NA", "N/A", "#N/A", "NaN", "null", "None", "<NA>"}) {
        CAPTURE(missing);
        CHECK(search_in("p.csv", "x\n1\n" + missing + "\n3\n3.5\n\n").out == with_gap);
        CHECK(search_in("p.csv", "x,y\n1,0\n" + missing + ",0\n\n3,0\n3.5,0\n").out == with_gap);
    }
    CHECK(search_in("p.csv", "x,y\nNA,NA\n1,0\n3,0\n").out == "query,index,distance\n1,2,2\n2,1,2\n");
    CHECK(search_in("p.csv", "\"\"\n1\n3\n").out == "query,index,distance\n1,2,2\n2,1,2\n");
    CHECK(search_in("p.csv", "x\r\r\n1\r\r\n3\r\r\n").out == "query,index,distance\n0,1,2\n1,0,2\n");
}

TEST_CASE("a header of numbers is known, or asked about") {
    for (const std::string text : {"0,1,2\n0.0,0.0,0.0\n3.0,4.0,0.0\n3.0,6.0,0.0\n", ",0,1\n0,0,0\n1,3,4\n2,3,6\n",
                                   "450,550,650\n0.0,0.0,0.0\n3.0,4.0,0.0\n3.0,6.0,0.0\n",
                                   "id,400,410\n1,0,0\n2,3,4\n3,3,6\n", "\"1\",\"2\"\n0,0\n3,4\n3,6\n"}) {
        CAPTURE(text);
        CHECK(search_in("p.csv", text).out == clean_result);
    }
    for (const std::string text : {"0,1\n5.5,1.5\n0.2,0.9\n5.6,1.6\n", "400,410\n0,0\n3,4\n", "0\n0.5\n1.5\n",
                                   "4,3,kind\n1,9,0\n", "1,2,3,4,5,6,7,8\n9,8,7,9,9,9,9,9\n"})
        CHECK(search_in("p.csv", text).refused(1, "if it holds names, pass --header"));
    for (const std::string text : {"0,1\n0.5,2\n3,4\n", "0,1\n2,3\n4,5\n", "7,9\n0,0\n1,1\n", "0\n1\n5\n"})
        CHECK(has(search_in("p.csv", text).out, "\n2,"));
    CHECK(has(search_in("p.csv", "id1,1,2,3\nid2,5,4,6\n", "--columns 1,2,3").out, "\n1,0,"));
    CHECK(search_in("p.csv", "0,1\n3,5\n3,7\n", "--no-header").out == clean_result);
    CHECK(search_in("p.csv", "x,y\n0,0\n3,4\n3,6\n", "--no-header").out == clean_result);
}

TEST_CASE("a guess about a CSV is noted") {
    CHECK(has(search_in("p.csv", "0,0\n,\n3,4\n3,6\n").err, "line 2 has only empty cells"));
    CHECK(search_in("p.csv", ",\n1,2\n\n3,4\n3,6\n,\n").err.empty());
    CHECK(has(search_in("p.csv", "x;y\n1,250;7\n2,750;7\n").err, "'1,250' is read as 1.25"));
    const support::files unlike{{"p.csv", "x,y\n1,2\n"}, {"q.csv", "b,a\n1,2\n"}};
    CHECK(has(support::shell("starling knn p.csv --queries q.csv -k 1", unlike).err, "taken in their order"));
}

TEST_CASE("a .npy file may have any plain type and either order") {
    using support::npy;
    const std::string halves = support::bytes_of<std::uint16_t>({0, 0, 0x4200, 0x4400, 0x4200, 0x4600});
    for (const std::string& bytes :
         {npy("<f4", "3, 2", points_as<float>()), npy(">f8", "3L, 2L", points_as<double>(true)),
          npy("<f2", "3, 2", halves), npy("|u1", "3, 2", points_as<std::uint8_t>()),
          npy(">i2", "3,2,", points_as<std::int16_t>(true)),
          npy("<i8", "3, 2", support::bytes_of<std::int64_t>({0, 3, 3, 0, 4, 6}), true)}) {
        CHECK(search_in("p.npy", bytes).out == clean_result);
    }
}

TEST_CASE("a .npy file that is not a whole table of numbers is refused") {
    using support::npy;
    const std::string whole = npy("<f4", "3, 2", points_as<float>());
    for (const std::size_t size : {3U, 9U, 50U, 140U})
        CHECK(search_in("p.npy", whole.substr(0, size)).refused(1, "truncated"));
    CHECK(search_in("p.npy", npy("<f4", "4611686018427387904, 4", "")).refused(1, "truncated"));
    CHECK(search_in("p.npy", whole + whole).refused(1, "goes on after its array"));
    CHECK(search_in("p.npy", npy("<f4", "-3, 2", "")).refused(1, "'-3'"));
    CHECK(search_in("p.npy", npy("<f4", "1, 3, 2", points_as<float>())).refused(1, "3 axes"));
    CHECK(search_in("p.npy", npy("<c8", "3,", points_as<float>())).refused(1, "dtype is '<c8'"));
    CHECK(search_in("p.npy", npy("|O", "3,", "")).refused(1, "dtype is '|O'"));
    CHECK(search_in("p.npy", npy("<i8", "2,", support::bytes_of<std::int64_t>({0, 1LL << 60U}))).refused(1, "2^53"));
    CHECK(search_in("p.npy", "0,0\n3,4\n").refused(1, "not a .npy file"));
}
