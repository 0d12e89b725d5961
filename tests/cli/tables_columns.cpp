#include <tests/support/point_files.hpp>

namespace {

/// The points of `clean_result`, each after one of the `starts`.
std::string table_with(const std::string& header, const std::vector<std::string>& starts, char separator = ',') {
    return header + "\n" + starts[0] + "0" + separator + "0\n" + starts[1] + "3" + separator + "4\n" + starts[2] + "3" +
           separator + "6\n";
}

support::shell classify_by(const std::string& points, const std::string& queries) {
    return support::shell("starling knn p.csv --queries q.csv -k 1 --classify c",
                          {{"p.csv", points}, {"q.csv", queries}});
}

} // namespace

TEST_CASE("row numbers and row names are no coordinates") {
    for (const std::string name :
         {"", "\"\"", "Unnamed: 0", "UNNAMED: 0", "index", "level_0", "...1", "X", "row", "#", "id"}) {
        CAPTURE(name);
        CHECK(search_in("p.csv", table_with(name + ",x,y", {"1,", "2,", "3,"})).out == clean_result);
    }
    for (const std::string& text :
         {table_with(",Unnamed: 0.1,Unnamed: 0,x,y", {"0,7,70,", "1,2,20,", "2,9,90,"}),
          table_with(",x,y", {"ash,", "elm,", "oak,"}), table_with("X,a,b", {"1,", "2,", "3,"}),
          table_with(R"("x" "y")", {"\"7\" ", "\"2\" ", "\"9\" "}, ' '),
          table_with("x\ty", {"1\t", "2\t", "3\t"}, '\t'), table_with("", {"\"1\" ", "\"2\" ", "\"3\" "}, ' '),
          table_with("sample_id,x,y", {"S1,", "S2,", "S3,"})}) {
        CAPTURE(text);
        CHECK(search_in("p.csv", text).out == clean_result);
    }
    const std::string copied = "Unnamed: 0,x,y\n0,0.5,1.5\n1,10.5,2.5\n2,0.6,1.6\n3,10.4,2.4\n";
    CHECK(has(search_in("p.csv", copied).out, "\n0,2,0.141"));
    for (const std::string text : {"\"x\" \"y\" \"z\"\n\"1\" 0 0 0\n\"2\" 1 0 0\n\"3\" 5 0 0\n\"4\" 5 2 0\n",
                                   "sep=;\nx;y;z\n0;0;0\n1;0;0\n5;0;0\n5;2;0\n"})
        CHECK(search_in("p.txt", text).out == "query,index,distance\n0,1,1\n1,0,1\n2,3,2\n3,2,2\n");
}

TEST_CASE("a header is known where the index is the only column of numbers") {
    CHECK(search_in("p.csv", ",c\n0,a\n1,b\n", "--columns 0 --classify c").out == "c\nb\na\n");
}

TEST_CASE("a coordinate that counts is still a coordinate") {
    for (const std::string header : {"", "t,v", "X,Y", "X,v", "row,col", "grid,v", "humid,v", "ACID,v"})
        CHECK(has(search_in("p.csv", header + "\n1,0\n2,0\n3,0\n").out, "\n0,1,1\n"));
    CHECK(has(search_in("p.csv", "index,v\n1.5,0\n1.25,0\n").out, "\n0,1,0.25\n"));
}

TEST_CASE("ids that would decide every distance are refused unless they are named") {
    for (const std::string name : {"id", "ID", "objid", "sample_id", "OBJECTID", "fid", "PointId"}) {
        const std::string text = table_with(name + ",x,y", {"1000,", "5000,", "1012,"});
        CHECK(search_in("p.csv", text).refused(1, "'" + name + "' seems to hold ids"));
        CHECK(search_in("p.csv", text, "--columns x,y").out == clean_result);
        CHECK(has(search_in("p.csv", text, "--columns " + name).out, "\n0,2,12\n"));
    }
}

TEST_CASE("columns are matched by their places without the row numbers") {
    CHECK(classify_by("x,y,c\n0,9,a\n9,0,b\n", ",0,1\n0,9,0\n").out == "c\nb\n");
    CHECK(classify_by(",x,y,c\n0,0,9,a\n1,9,0,b\n", "9,0,b\n").err == "accuracy 1.0000 (1 of 1)\n");
}

TEST_CASE("a whole number is one class however it is spelt") {
    const auto mixed = search_in("p.csv", "x,c\n0.0,1\n0.1,1.0\n0.2,1\n0.3,1.0\n9.0,2\n9.1,2\n", "--classify c");
    CHECK(mixed.out == "c\n1\n1\n1\n1\n2\n2\n");
    CHECK(has(mixed.err, "(6 of 6)"));
    CHECK(has(classify_by("x,c\n0,1\n9,other\n", "x,c\n0,1.000e+00\n").err, "(1 of 1)"));
    CHECK(classify_by("x;c\n0;1,0\n9;2,0\n", "x\n9\n").out == "c\n2\n");
    CHECK(classify_by("x;c\n0;1,5\n9;2\n", "x\n0\n").out == "c\n\"1,5\"\n");
    CHECK(classify_by("x,c\n0,1\n9,01\n", "x\n0\n9\n").out == "c\n1\n01\n");
}

TEST_CASE("NA is a missing class unless it is quoted, and None is a word among words") {
    const auto nearest = [](const std::string& first, const std::string& second) {
        return classify_by("x,c\n0," + first + "\n9," + second + "\n", "x\n0\n");
    };
    CHECK(nearest("", "EU").out == "c\nEU\n");
    CHECK(nearest("NA", "EU").out == "c\nEU\n");
    CHECK(has(nearest("NA", "EU").err, "put it in double quotes"));
    CHECK(nearest("\"NA\"", "EU").out == "c\n\"NA\"\n");
    CHECK(nearest("Na", "Cl").out == "c\nNa\n");
    CHECK(nearest("None", "Mild").out == "c\nNone\n");
    CHECK(nearest("None", "2").out == "c\n2\n");
}

TEST_CASE("bytes that are not UTF-8 matter only in classes") {
    const std::string text = "x,h\xF6he,kind\n0,0,\xE9pic\xE9\n3,4,ch\xEAne\n3,6,ch\xEAne\n";
    CHECK(search_in("p.csv", text, "--columns 0,1").out == clean_result);
    CHECK(search_in("p.csv", text, "--classify kind").refused(1, "(line 2), column 'kind': '?pic?' is not UTF-8"));
    const support::shell advised("iconv -f cp1252 -t utf-8 p.csv | starling knn - -k 1 --classify kind",
                                 {{"p.csv", text}});
    CHECK(advised.out == "kind\nchêne\nchêne\nchêne\n");
}

TEST_CASE("a label that was written to stay text is read back as it was") {
    const support::files given{{"p.csv", "x,c\n1,=a\n9,'b\n"}, {"q.csv", "x,c\n1,'=a\n9,b\n"}};
    CHECK(support::shell("starling knn p.csv --queries q.csv -k 1 --classify c --out o.csv", given).out ==
          "accuracy 0.5000 (1 of 2)\n");
}

TEST_CASE("classes that look alike are named") {
    const auto notes = [](const std::string& known, const std::string& asked) {
        return support::shell("starling knn p.csv --queries q.csv -k 1 --classify c --out o.csv",
                              {{"p.csv", "x,c\n1,sand\n2," + known}, {"q.csv", "x,c\n1," + asked}})
            .err;
    };
    CHECK(has(notes("Sand", "sand"), "'Sand' and 'sand' count as two classes"));
    CHECK(has(notes("clay", "clay."), "'clay' and 'clay.' count as two classes"));
    CHECK(notes("clay", "sand").empty());
}
